"""A seat that is mended, or replaced, while the server runs."""

from dataclasses import replace
from pathlib import Path

import moot
from moot.cli.history import open_runs
from moot.settings import Settings
from tests.support.vendor_server import Fail


async def ended(site, id):
    await site.owner.get(f"/runs/{id}/events")
    return open_runs().result(id)


async def test_resume_reads_the_config_and_keys_again(site, stage, write_config):
    seat = f'[seats.office]\nmodel = "MODEL@{stage.url}"\nkey_env = "OFFICE_API_KEY"'
    write_config(seat.replace("MODEL", "typo"))
    Path(".env").write_text("OFFICE_API_KEY=old-key")
    stage.play({"typo": Fail(404)})
    form = {"kind": "debate", "question": "Which?", "models": ["office", stage.models()[0]]}
    id = (await site.owner.post("/new", data=form)).headers["location"].rpartition("/")[2]
    assert (await ended(site, id)).status == "partial"

    write_config("[seats")
    refused = await site.owner.post(f"/runs/{id}/resume")
    assert refused.status_code == 400 and "not valid TOML" in refused.text
    assert (await site.owner.get(f"/runs/{id}")).status_code == 200

    write_config(seat.replace("MODEL", "right"))
    Path(".env").write_text("OFFICE_API_KEY=new-key")
    await site.owner.post(f"/runs/{id}/resume")
    assert (await ended(site, id)).status == "consensus" and stage.cast.played["a", "answer"] == 1
    assert {call.headers["authorization"] for call in stage.calls if call.model == "right"} == {
        "Bearer new-key"
    }


async def test_a_seat_at_a_url_resumes_with_the_key_that_the_config_now_gives_it(site, stage, write_config):
    stage.play({("b", "answer"): [Fail(401), {"reasoning": "It is simple.", "position": "Postgres"}]})
    id = (await moot.debate("Which?", models=stage.models())).id
    seat = '[seats.{}]\nmodel = "{}"\nkey_env = "OFFICE_API_KEY"\n'
    write_config("".join(map(seat.format, ["other", "office"], stage.models("c", "b"))))
    Path(".env").write_text("OFFICE_API_KEY=new-key")
    stage.calls.clear()
    await site.owner.post(f"/runs/{id}/resume")
    assert (await ended(site, id)).status == "consensus"
    keyed = {call.model for call in stage.calls if call.headers.get("authorization") == "Bearer new-key"}
    assert keyed == {"b"}


async def test_a_lost_seat_is_replaced_only_with_one_of_the_owners(site, stage, write_config):
    stage.play({"b": Fail(404)})
    id = (await moot.debate("Which?", models=stage.models())).id
    write_config(f'[seats]\nspare = "c@{stage.url}"')
    assert '<option value="b=spare">' in (await site.owner.get(f"/runs/{id}")).text
    for spec in (f"d@{stage.url}", "openai:gpt-4o"):
        refused = await site.owner.post(f"/runs/{id}/resume", data={"replace": f"b={spec}"})
        assert refused.status_code == 400 and "not a seat of this server" in refused.text
    await site.owner.post(f"/runs/{id}/resume", data={"replace": ["", "b=spare"]})
    result = await ended(site, id)
    assert (result.status, list(result.providers)) == ("consensus", ["a", "spare"])


def test_a_servers_guards_and_store_stay_as_they_were(write_config):
    before = Settings.load()
    write_config('rounds = 2\ndatabase_url = "postgresql:///other"\n[server]\nallow_folders = ["/"]')
    now = before.reloaded()
    assert (now.config.rounds, now.database_url, now.config.server) == (2, None, before.config.server)


async def test_only_a_lost_seats_model_can_be_typed_and_only_as_a_name(site, stage):
    stage.play({"b": Fail(404)})
    id = (await moot.debate("Which?", models=stage.models())).id
    secret = (await moot.debate("Which?", models=stage.models(), allow_secrets=True)).id
    calls = len(stage.calls)
    for run, data, cause in [
        (id, {"model:a": "c"}, "cannot be typed here"),
        (secret, {"model:b": "c"}, "cannot be typed here"),
        (id, {"model:b": f"c@{stage.url}#"}, "only a model"),
        (id, {"model:b": "cli:codex"}, "only a model"),
        (id, {"model:b": "local:/tmp/model.gguf"}, "only a model"),
        (id, {"model:b": "c", "replace": f"b={stage.models()[0]}"}, "Choose one of them"),
        (id, {"timeout": "soon"}, "“Time limit”"),
    ]:
        refused = await site.owner.post(f"/runs/{run}/resume", data=data)
        assert refused.status_code == 400 and cause in refused.text, data
    assert len(stage.calls) == calls


async def test_a_spent_budget_is_raised_and_the_duration_covers_both_stretches(site, stage, write_config):
    seat = '[seats.{0}]\nmodel = "{0}@{1}"\ninput_price = 0\noutput_price = 1000\noutput_tokens = 1000\n'
    write_config("".join(seat.format(name, stage.url) for name in "ab"))
    id = (await moot.debate("Which?", models=["a", "b"], budget=0.01)).id
    page = (await site.owner.get(f"/runs/{id}")).text
    assert 'name="budget" min="0" step="any" value="0.01"' in page and "higher “Budget”" in page

    runs = open_runs()
    hour = replace(runs.turns(id)[0], started_at=1000, duration_ms=3_600_000)
    runs.database.execute(
        "UPDATE turns SET turn = ? WHERE turn = ?", [hour.to_json(), runs.turns(id)[0].to_json()]
    )
    await site.owner.post(f"/runs/{id}/resume", data={"budget": "50"})
    result = await ended(site, id)
    assert result.status == "consensus" and result.duration_ms // 3_600_000 == 1
