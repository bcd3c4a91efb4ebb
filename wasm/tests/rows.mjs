// Recorded logits, from .npy files.

import { readFileSync } from "node:fs";

/** The rows of a two-dimensional float32 file. */
export function readRows(path) {
  const bytes = readFileSync(path);
  const start = bytes.length < 10 ? 0 : 10 + bytes.readUInt16LE(8);
  const header = bytes.toString("latin1", 0, start);
  const shape = /^\x93NUMPY.*'<f4'.*False.*'shape': \((\d+), (\d+)\)/s.exec(header);
  const [count, size] = shape?.slice(1).map(Number) ?? [];
  if (bytes.length - start !== 4 * count * size) {
    throw new Error(`${path}: expected a whole two-dimensional float32 .npy file`);
  }
  const values = new Float32Array(new Uint8Array(bytes.subarray(start)).buffer);
  return Array.from({ length: count }, (_, row) => values.subarray(row * size, (row + 1) * size));
}

/** Each row with the tokens before it, from the .json file beside it. */
export function readRecording(path) {
  const { rows } = JSON.parse(readFileSync(path.replace(/\.npy$/, ".json"), "utf8"));
  return readRows(path).map((logits, row) => ({ logits, history: rows[row].history }));
}
