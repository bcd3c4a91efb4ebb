"""Gradient descent: AdamW over truncated backpropagation through time."""

from collections.abc import Iterator

import numpy as np

from fixed_point import MAX_VALUE, MAX_WEIGHT
from network import HIDDEN, Integers, Network, cross_entropy, embedding_rows

STREAMS = 64
WINDOW = 32
PEAK_RATE = 8e-3
WARM_UP_STEPS = 100
WEIGHT_DECAY = 0.03
MEAN_DECAY = 0.9
SQUARE_DECAY = 0.99


class AdamW:
    def __init__(self, network: Network) -> None:
        self.parameters = network.parameters()
        self.means = [np.zeros_like(array) for array in self.parameters]
        self.squares = [np.zeros_like(array) for array in self.parameters]
        self.steps = 0

    def update(self, gradients: Network, rate: float) -> None:
        self.steps += 1
        rate *= min(1, self.steps / WARM_UP_STEPS)
        correction = (1 - SQUARE_DECAY**self.steps) ** 0.5 / (1 - MEAN_DECAY**self.steps)
        for array, gradient, mean, square in zip(
            self.parameters, gradients.parameters(), self.means, self.squares, strict=True
        ):
            mean += (1 - MEAN_DECAY) * (gradient - mean)
            square += (1 - SQUARE_DECAY) * (gradient * gradient - square)
            is_weights = array.ndim == 2
            if is_weights:
                array *= 1 - rate * WEIGHT_DECAY
            array -= rate * correction * mean / (np.sqrt(square) + 1e-8)
            # Staying inside the integer ranges lets one fixed scale serve every layer.
            limit = MAX_WEIGHT if is_weights else MAX_VALUE
            np.clip(array, -limit, limit, out=array)


def fit(
    network: Network, tokens: Integers, epochs: int, rng: np.random.Generator
) -> Iterator[float]:
    """Trains `network` in place, yielding each epoch's mean loss."""
    optimiser = AdamW(network)
    windows = (len(tokens) // STREAMS - 1) // WINDOW
    for _ in range(epochs):
        rotated = np.roll(tokens, rng.integers(len(tokens)))
        streams = rotated[: STREAMS * (windows * WINDOW + 1)].reshape(STREAMS, -1).T
        state = np.zeros((STREAMS, HIDDEN), np.float32)
        total = 0.0
        for first in range(0, windows * WINDOW, WINDOW):
            window = streams[first : first + WINDOW + 1]
            trace = network.forward(window[:-1], state)
            loss, d_logits = cross_entropy(trace.logits, embedding_rows(window[1:]))
            remaining = 1 - optimiser.steps / (epochs * windows)
            optimiser.update(network.backward(trace, d_logits), PEAK_RATE * remaining)
            state = trace.states[-1]
            total += loss
        yield total / windows
