"""Naming, choosing, downloading and converting the embedded seat's model."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import moot
from moot import hub
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.api.panel import traits_of
from moot.api.replacing import with_replacements
from moot.batch.identity import request_of
from moot.batch.plan import Batch
from moot.engine.ports import FREE, Request
from moot.records.errors import Code, SeatError, UsageError
from moot.records.reply import Reply
from moot.records.turn import Turn
from moot.seats.local import checks, make_seat, weights
from moot.settings import SeatConfig, Settings
from tests.support import needs
from tests.support.fake_hub import fake_hub as fake_hub
from tests.support.listener import Heard
from tests.support.real_models import TINY_REPO


def seat(spec, **config):
    return make_seat(SeatConfig(model=spec, **config), Settings.load())


def obtain(spec, notify=lambda notice: None):
    return weights.obtain(weights.parse(spec), notify)


@pytest.fixture(scope="module")
def checkpoint():
    names = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    try:
        return {name: hub.fetch(TINY_REPO, name, lambda notice: None).read_bytes() for name in names}
    except SeatError as error:
        needs.missing(f"{TINY_REPO} ({error})")


def publish(fake_hub, repo, files):
    fake_hub.files |= {(repo, name): content for name, content in files.items()}


def test_the_default_seat_is_described_without_the_network(fake_hub):
    traits = seat("local").traits
    assert (traits.name, traits.provider, traits.price) == ("smollm3-3b", "local", FREE)
    assert (traits.embedded, traits.constrained) == (True, True)
    assert (traits.context_tokens, traits.output_tokens) == (4096, 400)
    traits = seat("local:acme/Big-7B-Instruct-GGUF", context_tokens=8192, output_tokens=900).traits
    assert (traits.name, traits.context_tokens, traits.output_tokens) == ("big-7b", 8192, 900)
    assert "first use" in checks(Settings.load())[0].detail
    assert fake_hub.requests == []


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("local:", "names no model"),
        ("local:llama", "names no model"),
        ("local:acme/../model", "names no model"),
        ("local:acme/model:../../x.gguf", "Cannot read"),
        ("local:models/absent.gguf", "Cannot read"),
        ("local:page.gguf", "not a GGUF file"),
    ],
)
def test_a_bad_spec_is_a_usage_error(tmp_path, spec, says):
    (tmp_path / "cwd/page.gguf").write_text("<html>")
    with pytest.raises(UsageError, match=says):
        seat(spec)


def test_an_impossible_context_is_a_usage_error():
    with pytest.raises(UsageError, match="context_tokens"):
        seat("local", context_tokens=0)


def test_the_default_is_the_publishers_gguf_and_is_fetched_once(fake_hub):
    fake_hub.files[weights.PUBLISHED[weights.DEFAULT_REPO]] = b"GGUF published"
    path = obtain("local")
    fake_hub.requests.clear()
    assert path.read_bytes() == b"GGUF published" and obtain("local") == path
    assert str(path) in checks(Settings.load())[0].detail
    assert fake_hub.requests == []


@pytest.mark.parametrize("spec", ["local", "small"])
async def test_a_downloaded_default_is_kept_and_so_is_a_stored_runs_model(fake_hub, write_config, spec):
    write_config('[seats.small]\nmodel = "local"\ncontext_tokens = 8192\n')
    fake_hub.files |= dict.fromkeys(weights.PUBLISHED.values(), b"GGUF published")
    first = obtain(f"local:{weights.FIRST_DEFAULT_REPO}")
    fake_hub.requests.clear()
    begun = await Launcher().brief("debate", "Which?", {"models": [spec]}, Sources())
    assert obtain("local") == first and fake_hub.requests == []
    assert weights.BETTER_DEFAULT in begun.warnings
    assert weights.BETTER_DEFAULT in checks(Settings.load())[0].detail

    name = begun.members[0].name
    answered = Turn(step="answer", round=1, seat=name, reply=Reply())
    replaced_early = with_replacements(begun, {name: "local"}, [answered], Settings.load())

    assert obtain(f"local:{weights.DEFAULT_REPO}") == obtain("local") != first
    assert traits_of(replaced_early, Settings.load())[name].model == weights.FIRST_DEFAULT_REPO
    afresh = await Launcher().brief("debate", "Which?", {"models": [spec]}, Sources())
    assert request_of(afresh) == request_of(begun)  # So a batch finds its finished rows.
    assert weights.BETTER_DEFAULT not in (await moot.debate("Which?", dry_run=True)).warnings
    assert {each.model for each in traits_of(begun, Settings.load()).values()} == {weights.FIRST_DEFAULT_REPO}

    asked = with_replacements(begun, {name: "local"}, [answered], Settings.load())
    assert traits_of(asked, Settings.load())[name].model == weights.DEFAULT_REPO


async def test_a_batch_keeps_its_rows_when_its_own_download_changes_the_default(fake_hub, tmp_path):
    fake_hub.files |= dict.fromkeys(weights.PUBLISHED.values(), b"GGUF published")
    obtain(f"local:{weights.FIRST_DEFAULT_REPO}")
    models = ["local", f"local:{weights.DEFAULT_REPO}"]
    (rows := tmp_path / "rows.csv").write_text("question\nWhich?\n")

    async def checked():
        batch = Batch(rows, {"models": models}, Settings.load(), cap=None, throttle=None, for_workers=False)
        await batch.check()
        return batch, *batch.entries

    batch, entry = await checked()
    stored = await batch.prepare(entry, batch.launcher())
    batch.runs.create(stored, batch=batch.name)
    obtain(models[1])

    assert (await batch.prepare(entry, batch.launcher())).panel != stored.panel
    assert (await checked())[1].id == stored.id


@pytest.mark.parametrize(
    ("suffix", "names", "fetched"),
    [
        ("", ["m-f16.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "MMPROJ-Q4_K_M.gguf"], ["m-Q4_K_M.gguf"]),
        (":m-Q8_0.gguf", ["m-Q4_K_M.gguf", "m-Q8_0.gguf"], ["m-Q8_0.gguf"]),
        ("", ["README.md", "only.gguf"], ["only.gguf"]),
        ("", [f"q4_0/m-0000{n}-of-00002.gguf" for n in (2, 1)], [f"m-0000{n}-of-00002.gguf" for n in (1, 2)]),
    ],
)
def test_the_right_files_of_a_repository_are_fetched_once(fake_hub, suffix, names, fetched):
    publish(fake_hub, "acme/m", dict.fromkeys(names, b"GGUF"))
    path = obtain(f"local:acme/m{suffix}")
    assert path.name == fetched[0] and fake_hub.downloads() == fetched
    fake_hub.requests.clear()
    assert obtain(f"local:acme/m{suffix}") == path and fake_hub.requests == []


async def test_without_a_gguf_the_default_is_converted_once_and_answers(checkpoint, fake_hub):
    publish(fake_hub, weights.DEFAULT_REPO, checkpoint)
    notices = []
    with ThreadPoolExecutor() as pool:
        (path,) = set(pool.map(lambda _: obtain("local", notices.append), range(2)))
    assert sum(notice.text.startswith("Converting") and notice.done == 0 for notice in notices) == 1
    fake_hub.requests.clear()

    request = Request(system="", rest=("What is the capital of France?",), max_tokens=12)
    assert "Paris" in (await seat("local", context_tokens=256).complete(request, Heard())).text
    assert fake_hub.requests == [] and path.is_relative_to(fake_hub.cache)


def test_an_interrupted_conversion_leaves_no_model(checkpoint, fake_hub):
    def interrupt(notice):
        if notice.text.startswith("Converting") and notice.done:
            raise KeyboardInterrupt

    publish(fake_hub, "acme/m", checkpoint)
    with pytest.raises(KeyboardInterrupt):
        obtain("local:acme/m", interrupt)
    assert weights.on_disk(weights.parse("local:acme/m")) is None
    assert not any(path.stat().st_size for path in (fake_hub.cache / "assets/moot").iterdir())


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("config.json", json.dumps({"model_type": "bert"}), "architecture is 'bert'"),
        ("config.json", json.dumps({"model_type": "llama", "rope_scaling": {"factor": 8}}), "rope_scaling"),
        ("config.json", "<html>", "not a JSON object"),
        ("tokenizer.json", "{}", "tokenizer"),
        ("model.safetensors", "cut short", "damaged"),
    ],
)
def test_what_cannot_be_converted_is_refused_at_the_first_sign(checkpoint, fake_hub, name, content, says):
    publish(fake_hub, "acme/m", checkpoint | {name: content.encode()})
    with pytest.raises(SeatError, match=says) as caught:
        obtain("local:acme/m")
    assert caught.value.code == Code.MODEL_NOT_FOUND and "acme/m-GGUF" in str(caught.value)
    assert fake_hub.downloads()[-1] == name


async def test_a_dry_run_names_what_would_be_downloaded(fake_hub):
    async def downloads(*models, **more):
        plan = await moot.debate("Which?", models=list(models), dry_run=True, **more)
        return [each for each in plan.warnings if "would first download" in each]

    seat, referee = await downloads("local")
    assert "SmolLM3-3B (1.9 GB" in seat and "0.3 GB" in referee
    publish(fake_hub, "o/r", {"r.gguf": b"GGUF"})
    [unknown] = await downloads("local:o/r", options=["A", "B"])
    assert "o/r (size not known" in unknown
    obtain("local:o/r")
    assert await downloads("local:o/r", options=["A", "B"]) == []
