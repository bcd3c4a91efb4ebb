// What every environment must agree on. It imports nothing, since a worker has no import map.

export async function tokens({ createSampler, presets }, Type = Float32Array) {
  const sampler = await createSampler({ chain: presets.llama_cpp, seed: 42 });
  const logits = Type.from({ length: 5000 }, (_, token) => ((token * 37) % 1009) / 64);
  return Array.from({ length: 16 }, () => sampler.sample(logits)).join(" ");
}
