/** For onnxruntime-web and onnxruntime-node. It imports neither. */

import type { LogitsArray } from "../index.js";
import { expected, whole } from "./check.js";

/** The part of an onnxruntime `Tensor` that is used. */
export interface OutputTensor {
  readonly type: string;
  readonly data: unknown;
  readonly dims: readonly number[];
}

const TYPES = ["float32", "float16", "int8", "int16", "int32"];

/**
 * The logits of a sequence's last position, as a view of an output of the shape
 * `[batch, positions, vocabulary]`, `[batch, vocabulary]` or `[vocabulary]`.
 */
export function lastRow(output: OutputTensor, sequence = 0): LogitsArray {
  const { type = "", dims = [], data } = (output as Partial<OutputTensor> | undefined) ?? {};
  const values = data as Float32Array;
  if (!TYPES.includes(type) || !ArrayBuffer.isView(data)) {
    expected("output", `a tensor of ${TYPES.join(", ")}`, data);
  }
  whole(dims.length, "output.dims.length", 3, 1);
  const size = dims.reduce((product, dim) => product * dim);
  if (!size || size !== values.length)
    expected("output", `${size || "some"} values`, values.length);
  const batch = dims.length > 1 ? (dims[0] as number) : 1;
  const end = (whole(sequence, "sequence", batch - 1) + 1) * (size / batch);
  return values.subarray(end - (dims.at(-1) as number), end);
}
