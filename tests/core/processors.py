"""Prints what transformers' logits processors make of seeded rows, a JSON line for each text.

With the packages of xtask/tools/python-transformers.txt, from the top of the checkout:

    python tests/core/processors.py > tests/core/processors.jsonl

transformers itself chooses and orders the processors. Each step has the row, the second row if
there is guidance, the processed row with null for a ban, and the token that is then accepted.
"""

import json
import random
from typing import Any

import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

VOCABULARY = 9
STEPS = 6
# Whisper's kinds of token in little: three words, the end, no-timestamps and four times.
TIMESTAMPS = {"eos_token_id": 3, "no_timestamps_token_id": 4, "max_initial_timestamp_index": 1}

dice = random.Random(14)


class Model(transformers.GenerationMixin):  # type: ignore[misc]
    """Stands in for a model: guidance asks it for the second row."""

    config = transformers.PreTrainedConfig()
    second_row: list[float]

    def __call__(self, *_: object, **__: object) -> object:
        logits = torch.tensor([[self.second_row]])
        return transformers.modeling_outputs.CausalLMOutput(logits=logits)


def tokens(least: int, most: int) -> list[int]:
    """Of few kinds, so that sequences recur."""
    return [dice.randrange(1, 5) for _ in range(dice.randint(least, most))]


def row() -> list[float]:
    return [dice.randint(-40, 40) / 8 for _ in range(VOCABULARY)]


def settings() -> dict[str, Any]:
    options: dict[str, Any] = {
        "guidance_scale": dice.choice([0.5, 1.5, 3.0]),
        "sequence_bias": [[tokens(1, 3), dice.choice([-2.5, 1.0, 4.0])] for _ in range(6)],
        "encoder_repetition_penalty": dice.choice([0.7, 1.5]),
        "repetition_penalty": 1.3,
        "encoder_no_repeat_ngram_size": dice.randint(1, 3),
        "bad_words_ids": [tokens(2, 3) for _ in range(4)],
        dice.choice(["min_length", "min_new_tokens"]): dice.randint(1, 5),
        "forced_bos_token_id": 0,
        "forced_eos_token_id": dice.choice([7, [7, 8]]),
        "exponential_decay_length_penalty": [dice.randint(0, 3), dice.choice([0.8, 1.1, 1.9])],
        "begin_suppress_tokens": [5, 6],
    }
    chosen = dict(dice.sample(list(options.items()), dice.randint(1, 6)))
    return {"eos_token_id": dice.choice([[4], [4, 8]]), **chosen}


def text(given: dict[str, Any], has_timestamps: bool) -> dict[str, Any]:
    prompt, source, model = tokens(1, dice.choice([1, 1, 4])), tokens(1, 8), Model()
    config = transformers.GenerationConfig(**given, max_length=len(prompt) + STEPS)
    model._prepare_special_tokens(config, True, "cpu")
    processors = model._get_logits_processor(
        config, len(prompt), torch.tensor([source]), device="cpu"
    )
    if has_timestamps:
        processors.append(transformers.WhisperTimeStampLogitsProcessor(config, len(prompt)))
    so_far, steps = list(prompt), []
    for _ in range(STEPS):
        logits, model.second_row = row(), row()
        processed = processors(torch.tensor([so_far]), torch.tensor([logits]))[0].tolist()
        left = [token for token, logit in enumerate(processed) if logit > -float("inf")]
        usual = [token for token in left if 1 <= token < 5 and not has_timestamps]
        so_far.append(dice.choice(usual or left))
        second = model.second_row if "guidance_scale" in given else []
        rounded = [round(processed[it], 5) if it in left else None for it in range(VOCABULARY)]
        steps.append([logits, second, rounded, so_far[-1]])
    return {"settings": given, "prompt": prompt, "input": source, "steps": steps}


for nth in range(120):
    case = text(TIMESTAMPS, True) if nth % 6 == 0 else text(settings(), False)
    print(json.dumps(case, separators=(",", ":")))
