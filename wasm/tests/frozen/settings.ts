// A model's settings file, with a call's request over it.

import { createSampler } from "picosampler";
import { readSettings, type Settings, SettingsError } from "picosampler/settings";

const modelfile = 'FROM story\nPARAMETER temperature 0.3\nPARAMETER stop "<|end|>"';
const settings: Settings = await readSettings(modelfile, {
  dialect: "ollama",
  overrides: [{ seed: 7, logit_bias: { 2: false }, max_tokens: 9 }],
});
const sampler = await createSampler(settings.options);
const token = sampler.sample(Float32Array.of(0, 20, 40));
sampler.dispose();

const refusal: unknown = await readSettings("--temp 0,7").catch((error: unknown) => error);
const isNamed = refusal instanceof SettingsError && refusal.option === "--temp";
const hasRest = settings.stops[0] === "<|end|>" && settings.max_tokens === 9;
console.log(token === 1 && isNamed && hasRest ? "ok" : "wrong");
