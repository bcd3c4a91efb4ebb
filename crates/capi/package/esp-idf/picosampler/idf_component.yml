version: "0.1.1"
description: Turns a language model's logits into the next token, without a heap
license: MIT OR Apache-2.0
dependencies:
  idf: ">=5.0"
