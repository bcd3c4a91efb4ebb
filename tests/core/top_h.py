"""Prints how many tokens transformers' TopHLogitsWarper keeps of each GPT-2 row of tests/data.

With transformers 5.27.1 and torch installed, from the top of the checkout:

    python tests/core/top_h.py > tests/core/top_h.txt

Each line is a temperature, an h, and a count for each row. The rows are widened to float64: in
float32, a sure model's best probability rounds to 1 and its term of the entropy is lost.
"""

import numpy
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

rows = torch.from_numpy(numpy.load("tests/data/logits/gpt2.npy")).double()
no_tokens = torch.zeros((len(rows), 0), dtype=torch.long)
for temperature in (0.5, 1.0, 2.0):
    logits = transformers.TemperatureLogitsWarper(temperature)(no_tokens, rows)
    for h in (0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99):
        kept = transformers.TopHLogitsWarper(h)(no_tokens, logits).isfinite().sum(dim=1)
        print(temperature, h, *kept.tolist())
