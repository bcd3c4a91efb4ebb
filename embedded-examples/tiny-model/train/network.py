"""The model in floating point, with its gradients: one GRU between tied embeddings."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tokenizer import VOCABULARY

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

WIDTH = 48
HIDDEN = 128
EMBEDDING_ROWS = VOCABULARY - 127
"""The last 128 tokens are the bytes outside ASCII. The text has none, so they share a row."""

RESET, KEEP, CANDIDATE = (slice(n * HIDDEN, (n + 1) * HIDDEN) for n in range(3))
GATES = slice(0, 2 * HIDDEN)


def embedding_rows(tokens: Integers) -> Integers:
    return np.minimum(tokens, EMBEDDING_ROWS - 1)


@dataclass
class Layer:
    weights: Floats
    bias: Floats

    @classmethod
    def random(cls, outputs: int, inputs: int, rng: np.random.Generator) -> Self:
        weights = rng.normal(0, inputs**-0.5, (outputs, inputs))
        return cls(weights.astype(np.float32), np.zeros(outputs, np.float32))

    def __call__(self, inputs: Floats) -> Floats:
        outputs = _flat(inputs) @ self.weights.T
        outputs += self.bias
        return outputs.reshape(*inputs.shape[:-1], -1)

    def input_gradient(self, d_outputs: Floats) -> Floats:
        return (_flat(d_outputs) @ self.weights).reshape(*d_outputs.shape[:-1], -1)


@dataclass
class Trace:
    """What a forward pass leaves for the backward pass, indexed by time, stream and unit."""

    rows: Integers
    states: Floats
    gates: Floats
    recalled: Floats
    candidates: Floats
    features: Floats
    logits: Floats


@dataclass
class Network:
    embedding: Layer
    input: Layer
    recurrent: Layer
    projection: Layer

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        return cls(
            embedding=Layer.random(EMBEDDING_ROWS, WIDTH, rng),
            input=Layer.random(3 * HIDDEN, WIDTH, rng),
            recurrent=Layer.random(3 * HIDDEN, HIDDEN, rng),
            projection=Layer.random(WIDTH, HIDDEN, rng),
        )

    def layers(self) -> list[Layer]:
        return [self.embedding, self.input, self.recurrent, self.projection]

    def parameters(self) -> list[Floats]:
        return [array for layer in self.layers() for array in (layer.weights, layer.bias)]

    def forward(self, tokens: Integers, state: Floats) -> Trace:
        """Reads `tokens[time, stream]`, starting from `state[stream]`."""
        rows = embedding_rows(tokens)
        driven = self.input(self.embedding.weights[rows])
        states, gates, recalled, candidates = [state], [], [], []
        for drive in driven:
            recall = self.recurrent(state)
            gate = 0.5 + 0.5 * np.tanh(0.5 * (drive[:, GATES] + recall[:, GATES]))
            candidate = np.tanh(drive[:, CANDIDATE] + gate[:, RESET] * recall[:, CANDIDATE])
            state = candidate + gate[:, KEEP] * (state - candidate)
            states.append(state)
            gates.append(gate)
            recalled.append(recall[:, CANDIDATE])
            candidates.append(candidate)
        history = np.stack(states)
        features = self.projection(history[1:])
        return Trace(
            rows,
            history,
            np.stack(gates),
            np.stack(recalled),
            np.stack(candidates),
            features,
            self.embedding(features),
        )

    def backward(self, trace: Trace, d_logits: Floats) -> "Network":
        """Returns the gradient of every parameter, in the network's own shape."""
        d_features = self.embedding.input_gradient(d_logits)
        d_states = self.projection.input_gradient(d_features)
        d_driven = np.empty((*trace.rows.shape, 3 * HIDDEN), np.float32)
        d_recall = np.empty_like(d_driven)
        d_state = np.zeros_like(d_states[0])
        for t in reversed(range(len(trace.rows))):
            gate, candidate = trace.gates[t], trace.candidates[t]
            d_state += d_states[t]
            d_candidate = d_state * (1 - gate[:, KEEP]) * (1 - candidate * candidate)
            d_reset = d_candidate * trace.recalled[t]
            d_keep = d_state * (trace.states[t] - candidate)
            d_gate = np.hstack([d_reset, d_keep]) * gate * (1 - gate)
            d_driven[t, :, GATES] = d_recall[t, :, GATES] = d_gate
            d_driven[t, :, CANDIDATE] = d_candidate
            d_recall[t, :, CANDIDATE] = d_candidate * gate[:, RESET]
            d_state = d_state * gate[:, KEEP] + self.recurrent.input_gradient(d_recall[t])

        d_embedding = _layer_gradient(trace.features, d_logits)
        np.add.at(d_embedding.weights, trace.rows, self.input.input_gradient(d_driven))
        return Network(
            embedding=d_embedding,
            input=_layer_gradient(self.embedding.weights[trace.rows], d_driven),
            recurrent=_layer_gradient(trace.states[:-1], d_recall),
            projection=_layer_gradient(trace.states[1:], d_features),
        )


def cross_entropy(logits: Floats, targets: Integers) -> tuple[float, Floats]:
    """Returns the mean loss in nats, and its gradient in the storage of `logits`."""
    scores = _flat(logits)
    chosen = np.arange(targets.size), targets.ravel()
    scores -= scores.max(axis=1, keepdims=True)
    chosen_scores = scores[chosen]
    np.exp(scores, out=scores)
    totals = scores.sum(axis=1)
    scores *= (1 / (totals * targets.size))[:, None]
    scores[chosen] -= 1 / targets.size
    return float(np.mean(np.log(totals) - chosen_scores)), scores.reshape(logits.shape)


def _layer_gradient(inputs: Floats, d_outputs: Floats) -> Layer:
    return Layer(_flat(d_outputs).T @ _flat(inputs), _flat(d_outputs).sum(axis=0))


def _flat(array: Floats) -> Floats:
    return array.reshape(-1, array.shape[-1])
