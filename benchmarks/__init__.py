"""Each module is one command, run from the project's root: `python -m benchmarks.NAME`."""
