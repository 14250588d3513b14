"""Make AI models argue before you act, and learn how far to trust the result.

These names are the public surface; everything else is private. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moot.api.functions import challenge, debate, refine, resume, review, run
    from moot.records.errors import MootError, StoreError, UsageError
    from moot.records.events import Event
    from moot.records.plan import Plan
    from moot.records.result import Result
    from moot.report.delivery import export

__all__ = [
    "Event",
    "MootError",
    "Plan",
    "Result",
    "StoreError",
    "UsageError",
    "challenge",
    "debate",
    "export",
    "refine",
    "resume",
    "review",
    "run",
]
__version__ = "0.2.0"

_HOMES = {
    "api.functions": ("challenge", "debate", "refine", "resume", "review", "run"),
    "records.errors": ("MootError", "StoreError", "UsageError"),
    "records.events": ("Event",),
    "records.plan": ("Plan",),
    "records.result": ("Result",),
    "report.delivery": ("export",),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"moot.{module}"), name)
        raise AttributeError(f"module 'moot' has no attribute {name!r}")
