"""The local referee, on the real model."""

import random
import subprocess
import sys

import pytest

from benchmarks.referee import LEAST_FOUND, MOST_FALSE, pairs
from moot.records.errors import SeatError
from moot.referee import FILES, REPO, EntailmentReferee, checks, shared_model
from moot.referee.rules import Odds, verdict
from moot.settings import Settings
from tests.support import needs
from tests.support.fake_hub import fake_hub as fake_hub

LONG = "The launch is on Monday. " + " ".join(f"Service {i} writes its logs to disk." for i in range(22))


@pytest.fixture(scope="module")
def model():
    try:
        return shared_model(lambda notice: None)
    except SeatError as error:
        needs.missing(f"{REPO} ({error})")


@pytest.fixture
def compare(model):
    return EntailmentReferee().compare


@pytest.mark.parametrize(
    ("premise", "hypothesis", "torch_logits"),
    [
        ("We should migrate this service.", "We should not migrate this service.", [5.024, -3.229, -2.151]),
        (
            "Use Postgres for the job queue.",
            "Postgres is the right choice for the job queue.",
            [-4.562, 0.908, 3.739],
        ),
        ("The launch is on Monday.", "The team likes coffee.", [-1.089, -2.323, 3.553]),
        pytest.param(LONG, "The launch is on Friday.", [3.363, -2.542, -0.831], id="191 tokens"),
    ],
)
def test_the_forward_pass_matches_torch(model, premise, hypothesis, torch_logits):
    assert model.logits(premise, hypothesis)[0].tolist() == pytest.approx(torch_logits, abs=0.003)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Use Postgres.", "The team should use Postgres.", "same"),
        ("Use Postgres, not Kafka.", "Avoid Kafka and use Postgres.", "same"),
        ("We should delay the launch.", "The launch should be postponed.", "same"),
        ("Hire three engineers.", "Hire 3 engineers.", "same"),
        ("use pgbouncer with asyncpg", "Use pgbouncer with asyncpg.", "same"),
        ("Use Postgres", "Use Kafka", "opposed"),
        ("Postgres, not Kafka", "Kafka, not Postgres", "opposed"),
        ("Migrate from MySQL to Postgres.", "Migrate from Postgres to MySQL.", "opposed"),
        ("we should migrate", "we should not migrate", "opposed"),
        ("Set the timeout to 30 seconds.", "Set the timeout to 60 seconds.", "opposed"),
        ("Use Python 3.11", "Use Python 3.12", "opposed"),
        ("Use Postgres", "Use Postgres or Kafka", "partly"),
        ("Use Postgres", "Use both Postgres and Kafka", "partly"),
        ("Use Postgres.", "Use Postgres only if the load stays low.", "partly"),
        ("The launch is on Monday.", "The team likes coffee.", "unclear"),
        ("supports", "Migrate to Supabase edge functions.", "unclear"),
    ],
)
async def test_positions_get_the_same_verdict_in_either_order(compare, first, second, expected):
    assert [await compare(first, second), await compare(second, first)] == [expected, expected]


@pytest.mark.parametrize(
    "text",
    [
        "Postgresを使うべきです。",
        "Нужно использовать Postgres.",
        "Wir sollten nicht migrieren.",
        "Il ne faut pas migrer.",
        "No debemos migrar el servicio.",
        " ",
        pytest.param("We should migrate. " * 70, id="too many tokens"),
        pytest.param("We should migrate. " * 100_000, id="huge"),
    ],
)
async def test_what_the_model_cannot_read_whole_is_unclear(compare, text):
    assert await compare(text, text) == "unclear"


async def test_broken_characters_are_survived(compare):
    assert await compare("Use Postgres \ud800\0 [SEP]", "Use Kafka") != "same"


def test_different_figures_outrank_the_model():
    sure = (Odds(contradiction=0, entailment=1),) * 2
    assert verdict("Run 3 workers for 2 days.", "Run 4 workers for 2 days.", sure) == "partly"
    assert verdict("Run 3 workers for 2 days.", "Run 3 workers.", sure) == "same"


@pytest.mark.parametrize("source", ["SemAntoNeg", "Perspectrum"])
async def test_a_sample_of_labelled_pairs_meets_the_targets(compare, source):
    async def share_same(same, size):
        pool = sorted({pair for pair in pairs() if pair[:3] == (source, False, same)})
        sample = random.Random(0).sample(pool, min(size, len(pool)))
        return [await compare(pair.first, pair.second) for pair in sample].count("same") / len(sample)

    # Recall lies within a few points of its target, which a smaller sample could not resolve.
    assert await share_same(True, 150) >= LEAST_FOUND[source]
    assert await share_same(False, 35) <= MOST_FALSE


async def test_a_model_that_is_absent_or_damaged_is_a_seat_error(fake_hub):
    assert "first use" in checks(Settings.load())[0].detail and fake_hub.requests == []
    with pytest.raises(SeatError, match="HTTP 404"):
        await EntailmentReferee().prepare(print)
    fake_hub.files |= {(REPO, name): b"<html>" for name in FILES}
    with pytest.raises(SeatError, match=r"Delete .*nli-deberta-v3-xsmall to download it again"):
        await EntailmentReferee().prepare(print)


def test_importing_loads_no_model_library():
    heavy = {"numpy", "tokenizers", "huggingface_hub", "xllamacpp", "gguf"}
    code = f"import sys, moot.referee, moot.seats.local; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
