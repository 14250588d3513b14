"""The forward pass of a DeBERTa-v3 classifier, in NumPy: torch would be ten times the size of moot."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Array = NDArray[np.float32]

WORDS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    def __init__(self, config_file: Path, weights_file: Path) -> None:
        config = json.loads(config_file.read_bytes())
        self.max_tokens: int = config["max_position_embeddings"]
        self._buckets: int = config["position_buckets"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._layers = [f"deberta.encoder.layer.{i}" for i in range(config["num_hidden_layers"])]
        self._file = weights_file
        with safe_open(weights_file, "numpy") as file:
            # The word table is 70% of the file, so its rows are read as they are needed.
            self._weights: dict[str, Array] = {n: file.get_tensor(n) for n in set(file.keys()) - {WORDS}}
        distances = self._norm(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")
        self._distances = {
            (layer, role): self._project(distances, layer, role)
            for layer in self._layers
            for role in ("query", "key")
        }

    def logits(self, batch: list[list[int]]) -> Array:
        """One row for each list of token ids. The lists are of one length."""
        with safe_open(self._file, "numpy") as file:
            table = file.get_slice(WORDS)
            words = np.array([[table[id : id + 1][0] for id in ids] for ids in batch])
        states = self._norm(words, "deberta.embeddings")
        buckets = self._distance_buckets(len(batch[0]))
        for layer in self._layers:
            attended = self._linear(self._attend(states, layer, buckets), f"{layer}.attention.output.dense")
            states = self._norm(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._norm(states + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output")
        return self._linear(_gelu(self._linear(states[:, 0], "pooler.dense")), "classifier")

    def _distance_buckets(self, length: int) -> NDArray[np.intp]:
        """For each pair of tokens, a row of the distance table: exact when near, logarithmic when far."""
        near = self._buckets // 2
        offset = np.subtract.outer(np.arange(length), np.arange(length))
        growth = np.log(np.maximum(abs(offset), near) / near) / math.log((self.max_tokens - 1) / near)
        far = np.sign(offset) * (near + np.ceil(growth * (near - 1)))
        bucket = np.where(abs(offset) <= near, offset, far)
        return np.clip(bucket.astype(np.intp) + self._buckets, 0, 2 * self._buckets - 1)

    def _attend(self, states: Array, layer: str, buckets: NDArray[np.intp]) -> Array:
        """Scores sum three terms: content to content, content to distance, and distance to content."""
        query, key, value = (self._project(states, layer, role) for role in ("query", "key", "value"))
        used = slice(buckets.min(), buckets.max() + 1)
        index = (buckets - used.start)[None, None]
        scores = query @ key.mT
        scores += np.take_along_axis(query @ self._distances[layer, "key"][:, used].mT, index, axis=-1)
        scores += np.take_along_axis(self._distances[layer, "query"][:, used] @ key.mT, index, axis=-2)
        mixed: Array = softmax(scores / math.sqrt(3 * query.shape[-1])) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _project(self, states: Array, layer: str, role: str) -> Array:
        projected = self._linear(states, f"{layer}.attention.self.{role}_proj")
        return projected.reshape(*states.shape[:-1], self._heads, -1).swapaxes(-3, -2)

    def _linear(self, x: Array, name: str) -> Array:
        rows = x.reshape(-1, x.shape[-1])  # One product for the whole batch reads the weights once.
        product = (self._weights[f"{name}.weight"] @ rows.T).T + self._weights[f"{name}.bias"]
        return product.reshape(*x.shape[:-1], -1)

    def _norm(self, x: Array, name: str) -> Array:
        scaled: Array = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1, keepdims=True), dtype=np.float32)


def _gelu(x: Array) -> Array:
    """NumPy has no erf; this is Abramowitz and Stegun's formula 7.1.26, good to 1.5e-7."""
    z = abs(x) / math.sqrt(2)
    t = 1 / (1 + 0.3275911 * z)
    series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))))
    activated: Array = 0.5 * (x + abs(x) * (1 - series * np.exp(-z * z)))
    return activated
