"""The registry: all that the rest of moot knows of the protocols. Each is a folder here, and a row below."""

from moot.protocols.challenge import CHALLENGE
from moot.protocols.debate import DEBATE
from moot.protocols.option_spec import Option
from moot.protocols.refine import REFINE
from moot.protocols.review import REVIEW
from moot.protocols.spec import ProtocolSpec, StepSpec
from moot.records.errors import UsageError

PROTOCOLS = {protocol.name: protocol for protocol in (DEBATE, REFINE, REVIEW, CHALLENGE)}
DEFAULT_PROTOCOL = DEBATE


def register(protocol: ProtocolSpec) -> None:
    """Adds a protocol, unless it takes a name: all protocols share the batch flags and the prompt files."""
    options, steps = all_options(), all_steps()
    clashes = [each.name for each in protocol.options if options.get(each.name, each) != each]
    clashes += [each.name for each in protocol.procedure.steps if steps.get(each.name, each) != each]
    if protocol.name in PROTOCOLS or clashes:
        raise ValueError(f"Another protocol has taken the name {(clashes or [protocol.name])[0]!r}.")
    PROTOCOLS[protocol.name] = protocol


def protocol_named(name: object) -> ProtocolSpec:
    if not isinstance(name, str) or name not in PROTOCOLS:
        raise UsageError(f"There is no kind {str(name)[:40]!r}. Use one of: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]


def step_named(name: str) -> StepSpec:
    """A stored turn may be of a step that a newer release added. It is then shown by its name."""
    return all_steps().get(name) or StepSpec(name=name, doing=name, title=name.capitalize())


def all_options() -> dict[str, Option]:
    return {option.name: option for protocol in PROTOCOLS.values() for option in protocol.options}


def all_steps() -> dict[str, StepSpec]:
    return {step.name: step for protocol in PROTOCOLS.values() for step in protocol.procedure.steps}
