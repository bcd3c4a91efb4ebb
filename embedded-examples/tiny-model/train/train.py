"""Trains the model from scratch, then writes its data files and the Rust tests' reference."""

import argparse
import math
from pathlib import Path

import numpy as np

import corpus
from evaluate import float_loss, integer_loss
from fit import fit
from fixed_point import IntegerNetwork
from network import HIDDEN, Floats, Integers, Network
from tokenizer import END, Tokenizer

REFERENCE_TEXT = '"My dear Miss Bennet," said he, "it is {£5}!"\n\nShe could not'.encode()


def paragraph_start(network: Network, tokens: Integers, tokenizer: Tokenizer) -> Floats:
    """The mean state after a paragraph break, so that a fresh model expects a new paragraph."""
    context = 32
    breaks = np.flatnonzero(tokens == tokenizer.ids[b"\n\n"])
    breaks = breaks[breaks >= context][::8]
    endings = tokens[breaks + np.arange(1 - context, 1)[:, None]]
    states = network.forward(endings, np.zeros((len(breaks), HIDDEN), np.float32)).states
    mean: Floats = states[-1].mean(axis=0)
    return mean


def reference(network: IntegerNetwork, tokenizer: Tokenizer) -> str:
    """Three lines: some tokens, the logits before them and the logits after them."""
    tokens = [END, *tokenizer.encode(REFERENCE_TEXT)]
    state = network.start
    for token in tokens:
        state = network.step(state, token)
    lines = tokens, network.logits(network.start).tolist(), network.logits(state).tolist()
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    print(f"{path.name}: {len(content):,} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1813)
    parser.add_argument("--crate", type=Path, default=Path(__file__).resolve().parents[1])
    arguments = parser.parse_args()

    training_text, held_out_text = corpus.load()
    tokenizer = Tokenizer.learn(training_text)
    training = np.array(tokenizer.encode_chapters(training_text))
    held_out = np.array(tokenizer.encode_chapters(held_out_text))
    print(f"training: {len(training_text)} chapters, {len(training):,} tokens")
    print(f"held out: {len(held_out_text)} chapters, {len(held_out):,} tokens")

    rng = np.random.default_rng(arguments.seed)
    network = Network.random(rng)
    for epoch, loss in enumerate(fit(network, training, arguments.epochs, rng), 1):
        print(f"epoch {epoch}: training loss {loss:.4f}", flush=True)

    start = paragraph_start(network, training, tokenizer)
    quantised = IntegerNetwork(network, start)
    write(arguments.crate / "data/weights.bin", quantised.to_bytes())
    write(arguments.crate / "data/vocabulary.bin", tokenizer.to_bytes())
    write(arguments.crate / "tests/reference.txt", reference(quantised, tokenizer).encode())

    tokens_per_byte = len(held_out) / sum(map(len, held_out_text))
    for name, loss in (
        ("float", float_loss(network, start, held_out)),
        ("integer", integer_loss(quantised, held_out)),
    ):
        bits = loss * tokens_per_byte / math.log(2)
        print(f"held-out loss, {name}: {loss:.4f} nats per token, {bits:.4f} bits per byte")


if __name__ == "__main__":
    main()
