"""The entry point. It imports the command line late, so that an early Ctrl-C prints no traceback."""

import gc
import sys

GC_THRESHOLD = 50_000
"""At Python's default, imports spend much of their time looking for garbage."""


def main() -> None:
    try:
        gc.set_threshold(GC_THRESHOLD)
        from moot.cli import main as cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # Spares the exit a last walk over every object.


if __name__ == "__main__":
    main()
