"""Decodes real models greedily with transformers, and records each step's raw logits.

`cargo xtask models` runs it as `record.py SPEECH.wav FOLDER`. Each case gives NAME.npy, with a
row for each step, and NAME.json, with the settings' layers, the prompt and transformers' tokens.
"""

import json
import sys
import wave
from pathlib import Path
from typing import Any

import numpy
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

WHISPER = ("openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af")
BART = ("facebook/bart-large-cnn", "37f520fa929c961707657b28798b30c003dd100b")

ARTICLE = (
    "The town library reopened on Monday after a flood closed it for six months. Volunteers "
    "dried four thousand books by hand, and the council paid for a new roof. The mayor said that "
    "the town library would stay open late on Fridays."
)

# Each is a layer over the model's own file.
WHISPER_CALLS: dict[str, dict[str, Any]] = {
    "whisper": {},
    "whisper-timestamps": {"return_timestamps": True},
    "whisper-edited": {"begin_suppress_tokens": [440], "suppress_tokens": [11, 13]},
}
BART_CALLS: dict[str, dict[str, Any]] = {
    "bart": {"num_beams": 1},
    "bart-short": {"num_beams": 1, "min_length": 5, "max_length": 12},
    "bart-edited": {
        "num_beams": 1,
        "min_new_tokens": 20,
        "max_new_tokens": 60,
        "repetition_penalty": 1.3,
        "encoder_repetition_penalty": 1.2,
        "encoder_no_repeat_ngram_size": 5,
        "exponential_decay_length_penalty": [22, 1.2],
        "sequence_bias": [[[5, 1139], -3.0], [[5560], 1.5]],
        "bad_words_ids": [[15, 302], [2]],
        "begin_suppress_tokens": [133],
    },
}


def record(
    folder: Path, source: tuple[str, str], model: Any, inputs: Any, calls: dict[str, dict[str, Any]]
) -> None:
    name, revision = source
    file = transformers.utils.cached_file(name, "generation_config.json", revision=revision)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    # Whisper would otherwise go on to a second window after its last timestamp.
    once = {"force_unique_generate_call": True} if source == WHISPER else {}
    for case, call in calls.items():
        output = model.generate(
            **inputs, **call, **once, output_logits=True, return_dict_in_generate=True
        )
        sequence, steps = output.sequences[0].tolist(), len(output.logits)
        numpy.save(folder / f"{case}.npy", torch.cat(output.logits).numpy())
        described = {
            "layers": [Path(file).read_text()] + ([json.dumps(call)] if call else []),
            "encoder_input": inputs["input_ids"][0].tolist() if "input_ids" in inputs else [],
            "prompt": sequence[:-steps],
            "tokens": sequence[-steps:],
            "text": tokenizer.decode(sequence[-steps:], decode_with_timestamps=True),
        }
        (folder / f"{case}.json").write_text(json.dumps(described))


def load(kind: Any, source: tuple[str, str]) -> Any:
    return kind.from_pretrained(source[0], revision=source[1])


def main(speech: str, folder: Path) -> None:
    with wave.open(speech) as sound:
        samples = numpy.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 32768
        rate = sound.getframerate()
    listen = load(transformers.WhisperFeatureExtractor, WHISPER)
    features = listen(samples, sampling_rate=rate, return_tensors="pt")
    whisper = load(transformers.WhisperForConditionalGeneration, WHISPER)
    record(folder, WHISPER, whisper, features, WHISPER_CALLS)

    article = load(transformers.AutoTokenizer, BART)(ARTICLE, return_tensors="pt")
    record(folder, BART, load(transformers.BartForConditionalGeneration, BART), article, BART_CALLS)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
