"""Writes this release's fixtures: `python -m tests.release.make_fixtures`. Later releases are held to them.

`--again` replaces them, which is only for a version that has not been released yet.
"""

import sys

import moot
from tests.release import make_journals, make_store

if __name__ == "__main__":
    folders = (make_store.STORES, make_journals.JOURNALS)
    made = [path for folder in folders for path in folder.glob(f"{moot.__version__}[.-]*")]
    if made and sys.argv[1:] != ["--again"]:
        sys.exit(
            f"{moot.__version__} has its fixtures. Raise the version or, if it is not released, add --again."
        )
    for path in made:
        path.unlink()
    make_store.main()
    make_journals.main()
