"""A review in parts through a chat site's replica."""

import json
from types import SimpleNamespace

import moot
from tests.support.cast import AGREEABLE, step_of


async def test_each_part_has_a_chat_of_its_own_and_is_sent_once(
    replicas, stage, write_config, tmp_path, monkeypatch
):
    monkeypatch.setattr("moot.seats.browser.seat.MOST_TABS_KEPT", 2)
    write_config("[browser.sites]\ngemini = {max_chars = 12000, max_parts = 1}")
    for name in "xyz":
        (tmp_path / f"{name}.py").write_text("".join(f"{name}_{at} = charge(order)\n" for at in range(220)))

    def script(site, conversation):
        reply = AGREEABLE[step_of(conversation)]
        return json.dumps(reply(SimpleNamespace(user=conversation)) if callable(reply) else reply)

    def inspect(call):
        fault = {"severity": "high", "text": "It charges twice.", "quote": "x_7 = charge(order)"}
        return {"objections": [fault] * (fault["quote"] in call.user)}

    replicas.script = script
    stage.play({"inspect": inspect})
    given = {
        "files": [tmp_path / f"{name}.py" for name in "xyz"],
        "models": ["web:gemini", *stage.models("b")],
    }
    plan, result = await moot.review(dry_run=True, **given), await moot.review(**given)

    assert (result.status, result.objections[0].basis) == ("unresolved", "confirmed")
    assert len(replicas.gemini.conversations) == plan.seats[0].chats == len(result.parts) == 3
    assert ["".join(replicas.gemini.messages).count(f"{name}_219 =") for name in "xyz"] == [1, 1, 1]
