"""The entry point. It imports the command line late, so that an early Ctrl-C prints no traceback."""

import gc
import sys

FIRST_GC_THRESHOLD, GC_THRESHOLD = 1_000_000, 50_000
"""Imports make many objects and little garbage, so the first collection waits until they are done."""


def main() -> None:
    try:
        gc.set_threshold(FIRST_GC_THRESHOLD)
        gc.callbacks.append(lambda phase, info: gc.set_threshold(GC_THRESHOLD))
        from moot.cli import main as cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # Spares the exit a last walk over every object.


if __name__ == "__main__":
    main()
