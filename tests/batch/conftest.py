import pytest

from tests.support.batches import command, sheet  # noqa: F401


@pytest.fixture
def batch(command, stage):  # noqa: F811
    """A debate is four calls: two answers that agree, a conclusion and an audit."""
    return lambda path, *flags: command("batch", path, "--quick", "--json", *stage.flags(), *flags)
