"""The registry's options as typer parameters, and the flags that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from moot.protocols.option_spec import Option
from moot.protocols.options import MODELS, RUN

_TYPES: dict[str, type] = {"integer": int, "number": float, "file_or_text": Path}
_METAVARS = {"integer": "N", "number": "X", "path": "PATH", "file_or_text": "FILE"}


def flag_for(option: Option, *, hidden: bool = False) -> Any:
    plain = option.type in ("flag", "choice")
    metavar = None if plain else option.metavar or _METAVARS.get(option.type, "TEXT")
    return typer.Option(*option.spellings, metavar=metavar, help=option.help, hidden=hidden, readable=False)


def parameter(name: str, annotation: Any, default: object = inspect.Parameter.empty) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def parameter_for(option: Option, *, hidden: bool = False) -> inspect.Parameter:
    flag = flag_for(option, hidden=hidden)
    if option is RUN:  # False would overrule the config.
        return parameter(option.name, Annotated[bool | None, flag], None)
    if option.type == "flag":
        return parameter(option.name, Annotated[bool, flag], False)
    one: Any = Literal[option.choices] if option.type == "choice" else _TYPES.get(option.type, str)
    return parameter(
        option.name, Annotated[(list[one] if option.repeated else one) | None, flag], option.default
    )


def with_parameters(
    command: Callable[..., None], added: Iterable[inspect.Parameter], *, name: str | None = None
) -> Callable[..., None]:
    """A copy of `command` for typer, in which `added` take the place of its `**options`.

    They come after the parameters that may be given by position, and before the rest.
    """

    def copy(**given: Any) -> None:
        command(**given)

    own = inspect.signature(command).parameters.values()
    first = [each for each in own if each.kind is each.POSITIONAL_OR_KEYWORD]
    parameters = [*first, *added, *(each for each in own if each.kind is each.KEYWORD_ONLY)]
    copy.__name__, copy.__doc__ = name or command.__name__, command.__doc__
    copy.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    copy.__annotations__ = {each.name: each.annotation for each in parameters}
    return copy


RunId = Annotated[str, typer.Argument(metavar="ID", help="A run's id, or the start of one.")]
FormatName = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="md, adr, html or json; text for a refined draft; sarif, github or gitlab for a review. "
        "Default: by the suffix of -o, else md.",
    ),
]
Models = Annotated[list[str] | None, flag_for(MODELS)]
