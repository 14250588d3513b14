"""The entry point. It imports the command line late, so that an early Ctrl-C prints no traceback."""

import sys


def main() -> None:
    try:
        from moot.cli import main as cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
