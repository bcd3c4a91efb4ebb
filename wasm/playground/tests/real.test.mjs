// distilgpt2 through transformers.js, in float32 from a local mirror.

import assert from "node:assert/strict";
import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { AutoModelForCausalLM, AutoTokenizer, env } from "@huggingface/transformers";
import { createSampler } from "../../pkg/index.js";
import { withSampler } from "../../pkg/transformers.js";
import { download, mirror } from "./mirror.mjs";
import { field, linkTo, pageTest, REAL, setting, stage, table, text, visit } from "./page.mjs";

const folder = join(setting("MODELS"), "distilgpt2");
const [prompt, length] = ["The ferry left the harbour", 12];

/** What the same model writes in Node, through the package's own adapter. */
async function reference(ks) {
  Object.assign(env, { allowRemoteModels: false, localModelPath: setting("MODELS") });
  const tokenizer = await AutoTokenizer.from_pretrained("distilgpt2");
  const model = await AutoModelForCausalLM.from_pretrained("distilgpt2", { dtype: "fp32" });
  const texts = {};
  for (const k of ks) {
    const options = withSampler(await createSampler({ top_k: k, seed: 7 }));
    const ids = await model.generate({ ...tokenizer(prompt), ...options, max_new_tokens: length });
    texts[k] = tokenizer.decode(ids.tolist()[0], { clean_up_tokenization_spaces: false });
  }
  await model.dispose();
  return texts;
}
const expected = await reference([8, 1]);

const hub = await mirror(folder);
hub.faults.set("stalled/onnx/model.onnx", (response, path) => {
  response.setHeader("content-length", statSync(path).size);
  createReadStream(path, { end: 30e6 }).pipe(response, { end: false });
});

pageTest("progress, cancelling, and then the right text as it is tuned", async (page) => {
  const chain = [stage("top_k", { k: 8 }), stage("dist")];
  const real = { ...REAL, hub: hub.url, repository: "test/stalled", weights: "fp32" };
  await visit(page, linkTo({ source: "real", real, prompt, length, chain }));
  await page.click("#load");
  await page.locator("#load-amount", { hasText: "30 of 328 MB" }).waitFor();
  const share = await page.locator("#progress").evaluate((bar) => bar.position);
  assert.ok(Math.abs(share - 30 / 328) < 0.005);
  await page.screenshot({ path: join(setting("SCRATCH"), "loading.png") });
  await page.click("#cancel-load");
  assert.ok(await page.isHidden("#progress"));

  await download(page, "test/distilgpt2");
  // The first change arrives while the model is still writing.
  for (const k of [1, 8]) {
    await field(page, "Top-k k").fill(String(k));
    assert.equal(prompt + (await text(page)), expected[k]);
  }
  assert.equal((await table(page, "levels"))[0][2], "50,257");
  await page.fill("#grammar", 'root ::= " at " [0-9]{2} "h"');
  assert.match(await text(page), /^ at \d\dh$/);
  assert.match(await page.textContent("#outcome"), /end of the text/);
});
