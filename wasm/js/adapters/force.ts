/** Leaves a host's own sampler no choice but `token`. A lone `Infinity` would upset its softmax. */
export function force(row: Float32Array, token: number): Float32Array {
  row.fill(-Infinity)[token] = 0;
  return row;
}
