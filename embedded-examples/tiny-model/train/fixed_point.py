"""The quantised model: the weights file, and the reference for the Rust crate's arithmetic."""

import numpy as np

from network import CANDIDATE, GATES, KEEP, RESET, Floats, Integers, Layer, Network, embedding_rows
from tokenizer import VOCABULARY

WEIGHT_BITS = 6
VALUE_BITS = 11
ONE = 1 << VALUE_BITS
MAX_WEIGHT = 127 / (1 << WEIGHT_BITS)
MAX_VALUE = 32767 / ONE

TANH_STEP_BITS = 7
TANH_STEPS = 128


def quantise(values: Floats, bits: int) -> Integers:
    return np.rint(values * (1 << bits)).astype(np.int64)


def shift_rounding(values: Integers, bits: int) -> Integers:
    return (values + (1 << (bits - 1))) >> bits


class IntegerLayer:
    def __init__(self, layer: Layer) -> None:
        self.weights = quantise(layer.weights, WEIGHT_BITS)
        self.bias = quantise(layer.bias, VALUE_BITS)

    def __call__(self, inputs: Integers) -> Integers:
        return self.bias + shift_rounding(self.weights @ inputs, WEIGHT_BITS)

    def to_bytes(self) -> bytes:
        return _i16(self.bias) + self.weights.astype(np.int8).tobytes()


class IntegerNetwork:
    def __init__(self, network: Network, start: Floats) -> None:
        self.embedding, self.input, self.recurrent, self.projection = map(
            IntegerLayer, network.layers()
        )
        self.start = quantise(start, VALUE_BITS)
        knots = np.arange(TANH_STEPS + 1, dtype=np.float32) * (1 << TANH_STEP_BITS) / ONE
        self.tanh_table = quantise(np.tanh(knots), VALUE_BITS)

    def step(self, state: Integers, token: int) -> Integers:
        embedded = self.embedding.weights[embedding_rows(np.array(token))]
        drive = self.input(embedded << (VALUE_BITS - WEIGHT_BITS))
        recall = self.recurrent(state)
        gate = (ONE + self._tanh((drive[GATES] + recall[GATES]) >> 1)) >> 1
        recalled = shift_rounding(gate[RESET] * recall[CANDIDATE], VALUE_BITS)
        candidate = self._tanh(drive[CANDIDATE] + recalled)
        return candidate + shift_rounding(gate[KEEP] * (state - candidate), VALUE_BITS)

    def logits(self, state: Integers) -> Integers:
        return self.embedding(self._features(state))[embedding_rows(np.arange(VOCABULARY))]

    def to_bytes(self) -> bytes:
        layers = self.embedding, self.input, self.recurrent, self.projection
        tables = self.tanh_table, self.start, self._features(self.start)
        return b"".join([*(layer.to_bytes() for layer in layers), *map(_i16, tables)])

    def _features(self, state: Integers) -> Integers:
        return np.clip(self.projection(state), -32768, 32767)

    def _tanh(self, values: Integers) -> Integers:
        magnitude = np.minimum(np.abs(values), (TANH_STEPS << TANH_STEP_BITS) - 1)
        knot, fraction = np.divmod(magnitude, 1 << TANH_STEP_BITS)
        low, high = self.tanh_table[knot], self.tanh_table[knot + 1]
        result: Integers = low + shift_rounding((high - low) * fraction, TANH_STEP_BITS)
        return np.where(values < 0, -result, result)


def _i16(values: Integers) -> bytes:
    return values.astype("<i2").tobytes()
