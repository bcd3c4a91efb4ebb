/**
 * Importing this, before the first sampler is made, gives the whole package the stages that go by
 * position, sequence and text. They are a fifth of the download, so pages ask for them.
 */

import * as later from "./generated/later.js";
import { ROWS } from "./generated/table.js";
import { SHAPES } from "./lists.js";
import { useBuilds } from "./load.js";
import { putLogits } from "./logits.js";
import { MORE_SHAPES } from "./more-lists.js";
import { arrayOf, WRITERS } from "./request.js";
import { more, NAMES } from "./stages.js";
import { putTexts } from "./texts.js";

useBuilds((simd) =>
  simd ? new URL("full-simd.wasm", import.meta.url) : new URL("full-plain.wasm", import.meta.url),
);
Object.assign(ROWS, later.ROWS);
NAMES.splice(0, NAMES.length, ...later.ORDER);
Object.assign(SHAPES, MORE_SHAPES);
WRITERS.texts = putTexts;
WRITERS.second_row = (row, _option, _size, given) => putLogits(arrayOf(row), given);
more.hint = "";

export * from "./index.js";
