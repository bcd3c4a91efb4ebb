"""Loss in nats per token over the whole vocabulary, for both forms of the model."""

import numpy as np

from fixed_point import ONE, IntegerNetwork
from network import Floats, Integers, Network, cross_entropy, embedding_rows
from tokenizer import VOCABULARY


def float_loss(network: Network, start: Floats, tokens: Integers) -> float:
    logits = network.forward(tokens[:-1, None], start[None]).logits[:, 0]
    return cross_entropy(logits.take(embedding_rows(np.arange(VOCABULARY)), axis=1), tokens[1:])[0]


def integer_loss(network: IntegerNetwork, tokens: Integers) -> float:
    logits = np.empty((len(tokens) - 1, VOCABULARY), np.float32)
    state = network.start
    for position, token in enumerate(tokens[:-1]):
        state = network.step(state, token)
        logits[position] = network.logits(state) / ONE
    return cross_entropy(logits, tokens[1:])[0]
