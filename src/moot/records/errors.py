"""Every error that moot raises.

MootError                 the only family that reaches a caller
├── UsageError            bad input or settings; found before any model is called (exit 2)
└── StoreError            the store cannot be read or written (exit 1)
    └── LeaseLost         another process has taken the run over
SeatError                 one call failed; the engine turns it into data in the result
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from moot.records.codec import Record, record


class MootError(Exception):
    """The message names the cause and the cure."""


class OptionName:
    """Stands for an option in an error's message, so that each interface can name it in its own words."""

    def __init__(self, keyword: str, flag: str | None = None) -> None:
        self.keyword = keyword
        self.flag = flag or f"--{keyword.replace('_', '-')}"


class UsageError(MootError):
    """The message is given in parts. As a string, it names options by their flags."""

    field: str | None = None
    """The option whose value is at fault, where the message speaks only of the value."""

    def __init__(self, *parts: str | OptionName) -> None:
        self._parts = parts
        super().__init__(self.worded(lambda option: option.flag))

    def worded(self, name: Callable[[OptionName], str]) -> str:
        return "".join(name(part) if isinstance(part, OptionName) else str(part) for part in self._parts)


@contextmanager
def about_field(field: str | None) -> Iterator[None]:
    """Any UsageError raised inside is about this option."""
    try:
        yield
    except UsageError as error:
        error.field = error.field or field
        raise


class StoreError(MootError):
    pass


class LeaseLost(StoreError):
    pass


class Code(StrEnum):
    AUTH_REQUIRED = "AUTH_REQUIRED"
    NO_CREDIT = "NO_CREDIT"
    MODEL_NOT_FOUND = "MODEL_NOT_FOUND"
    BAD_REQUEST = "BAD_REQUEST"
    PROMPT_TOO_LARGE = "PROMPT_TOO_LARGE"
    REFUSED = "REFUSED"
    RATE_LIMITED = "RATE_LIMITED"
    SERVER_ERROR = "SERVER_ERROR"
    UNREACHABLE = "UNREACHABLE"
    UNAVAILABLE = "UNAVAILABLE"
    TIMEOUT = "TIMEOUT"
    EMPTY_REPLY = "EMPTY_REPLY"
    TRUNCATED = "TRUNCATED"
    UNREADABLE = "UNREADABLE"
    PAGE_CHANGED = "PAGE_CHANGED"
    BOT_CHECK = "BOT_CHECK"
    BUDGET_SPENT = "BUDGET_SPENT"
    WRITE_FAILED = "WRITE_FAILED"
    INTERNAL = "INTERNAL"


@record
class Fault(Record):
    """A failure, as it stands in a result."""

    code: Code
    message: str


@record
class Resend(Record):
    """A seat's word that the server refused the form of a request, and that it now knows a better one."""

    max_tokens: int | None = None
    """A lower output limit, for this request alone."""
    form: int = 0
    """A plainer form for this request, by the seat's own numbering."""


class SeatError(Exception):
    """A call failed. The message names the cause and the cure, and never holds a key.

    `retryable` says that the same call may work later, so that the engine may retry it, after
    `retry_after` seconds where the far end said so. `billed` says that the far end may have
    charged for the call, as when a stream broke halfway. `resend` asks the engine to call again
    at once. `next_form` is the form of request that is worth the last retry. `busy` says that the
    cause may be other calls to the same server.
    """

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        retryable: bool = False,
        retry_after: float | None = None,
        billed: bool = False,
        resend: Resend | None = None,
        next_form: int = 0,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retryable = retryable
        self.retry_after = retry_after
        self.billed = billed
        self.resend = resend
        self.next_form = next_form
        self.busy = code == Code.RATE_LIMITED

    @property
    def fault(self) -> Fault:
        return Fault(code=self.code, message=str(self))
