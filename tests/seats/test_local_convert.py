"""Converting sharded Granite and SmolLM3 checkpoints, on toy models with random weights."""

import json

import httpx2
import numpy as np
import pytest
from huggingface_hub import constants

from moot.records.errors import Code, SeatError
from moot.seats.local import weights
from moot.seats.local.server import Server
from tests.support import toy_checkpoint as toy
from tests.support.fake_hub import fake_hub as fake_hub

INDEX = "model.safetensors.index.json"
SECOND_SHARD = "model-00002-of-00002.safetensors"


def obtain(fake_hub, files, repo="acme/m"):
    fake_hub.files |= {(repo, name): content for name, content in files.items()}
    return weights.obtain(weights.parse(f"local:{repo}"), lambda notice: None)


@pytest.mark.parametrize("architecture", ["granite", "smollm3"])
def test_llama_cpp_predicts_what_the_original_weights_do(fake_hub, architecture):
    tokens = [5, 1090, 40, 7, 200, 31, 1030, 64]
    server = Server(obtain(fake_hub, toy.files(architecture)), context=256, key=None)
    try:
        with httpx2.Client(
            base_url=server.start().removesuffix("/v1"), trust_env=False, timeout=60
        ) as client:
            # Held to one letter, since random weights would pick a token that has no text.
            asked = {"prompt": tokens, "n_predict": 1, "n_probs": 50, "grammar": 'root ::= "a"'}
            (step,) = client.post("/completion", json=asked).json()["completion_probabilities"]
            template = client.get("/props").json()["chat_template"]
    finally:
        server.stop()

    found = {each["id"]: each["logprob"] for each in step["top_logprobs"]}
    expected = toy.next_log_probabilities(architecture, tokens)
    assert len(found) == 50 and template == toy.TEMPLATE
    assert np.abs(expected[list(found)] - list(found.values())).mean() < 0.05


@pytest.mark.parametrize(
    ("changed", "says"),
    [
        ({INDEX: b"{}"}, "index.json is damaged"),
        ({INDEX: json.dumps({"weight_map": {"a": "../x.safetensors"}}).encode()}, "index.json is damaged"),
        ({"config.json": toy.files("smollm3", no_rope_layer_interval=2)["config.json"]}, "no_rope_layer"),
        ({"config.json": toy.files("smollm3", use_sliding_window=True)["config.json"]}, "sliding_window"),
        ({"tokenizer.json": toy.files("granite")["tokenizer.json"]}, "its tokenizer"),
    ],
)
def test_an_unsupported_checkpoint_is_refused_before_any_shard_is_fetched(fake_hub, changed, says):
    with pytest.raises(SeatError, match=says):
        obtain(fake_hub, toy.files("smollm3") | changed)
    assert not any(name.endswith(".safetensors") for name in fake_hub.downloads())


@pytest.mark.parametrize("name", ["chat_template.jinja", INDEX, SECOND_SHARD])
def test_a_hub_fault_leaves_no_model_and_no_finished_shard_is_fetched_again(fake_hub, name):
    files = toy.files("smollm3")
    with pytest.raises(SeatError) as caught:
        obtain(fake_hub, files | {name: 500})
    assert caught.value.code == Code.SERVER_ERROR and weights.on_disk(weights.HubModel("acme/m")) is None
    assert obtain(fake_hub, files).read_bytes().startswith(b"GGUF")
    assert sorted(fake_hub.downloads()) == sorted(files)


@pytest.mark.parametrize(("repo", "published"), weights.PUBLISHED.items())
def test_a_published_gguf_is_taken_in_place_of_the_original_weights(fake_hub, repo, published):
    fake_hub.files[published] = b"GGUF published"
    path = obtain(fake_hub, toy.files("granite"), repo)
    assert path.read_bytes() == b"GGUF published" and fake_hub.downloads() == [published[1]]
    assert weights.on_disk(weights.HubModel(repo)) == path


def test_a_default_that_was_downloaded_but_not_converted_needs_no_network(fake_hub, monkeypatch):
    converted = obtain(fake_hub, toy.files("smollm3"), weights.DEFAULT_REPO)
    whole = converted.read_bytes()
    converted.unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    fake_hub.requests.clear()
    assert obtain(fake_hub, {}, weights.DEFAULT_REPO).read_bytes() == whole and fake_hub.requests == []
