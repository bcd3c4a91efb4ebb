// distilgpt2 through transformers.js, from a folder and from a local stand-in for the hub.

import assert from "node:assert/strict";
import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after } from "node:test";
import { AutoModelForCausalLM, AutoTokenizer, env } from "@huggingface/transformers";
import { createSampler } from "../../pkg/index.js";
import { withSampler } from "../../pkg/transformers.js";
import { field, linkTo, pageTest, setting, stage, table, text, visit } from "./page.mjs";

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

/** The hub's addresses. The weights of `test/stalled` never get past their first 30 MB. */
const hub = createServer((request, response) => {
  const [, name, file] = /^\/test\/(\w+)\/resolve\/main\/([\w/]+\.\w+)$/.exec(request.url) ?? [];
  response.setHeader("access-control-allow-origin", "*");
  if (!file || !existsSync(join(folder, file))) return response.writeHead(404).end();
  response.setHeader("content-length", statSync(join(folder, file)).size);
  const stalls = name === "stalled" && file.endsWith(".onnx");
  const stream = createReadStream(join(folder, file), stalls ? { end: 30e6 } : {});
  response.on("close", () => stream.destroy());
  stream.pipe(response, { end: !stalls });
});
await new Promise((resolve) => hub.listen(0, "127.0.0.1", resolve));
after(() => hub.close().closeAllConnections());

async function prepare(page) {
  const chain = [stage("top_k", { k: 8 }), stage("dist")];
  await visit(page, linkTo({ source: "real", prompt, length, chain }));
  await page.fill("#hub", `http://127.0.0.1:${hub.address().port}`);
}

async function download(page, name) {
  await page.fill("#repository", name);
  await page.click("#load");
}

async function loaded(page) {
  await page.locator("#load-status:has-text('Loaded '), #problem-load:not(:empty)").waitFor();
  assert.equal(await page.textContent("#problem-load"), "");
}

const failure = (page) => page.textContent("#problem-load:not(:empty)");

pageTest("from a hub: a refusal, progress, cancelling, and then the right text", async (page) => {
  await prepare(page);
  await download(page, "nobody/nothing");
  assert.match(await failure(page), /^Cannot load nobody\/nothing.*locate.*config\.json/);

  await page.selectOption("#dtype", "fp32");
  await download(page, "test/stalled");
  await page.locator("#load-amount", { hasText: "30 of 328 MB" }).waitFor();
  const share = await page.locator("#progress").evaluate((bar) => bar.position);
  assert.ok(Math.abs(share - 30 / 328) < 0.005);
  await page.screenshot({ path: join(setting("SCRATCH"), "loading.png") });
  await page.click("#cancel-load");
  assert.ok(await page.isHidden("#progress"));

  await download(page, "test/distilgpt2");
  await loaded(page);
  assert.equal(prompt + (await text(page)), expected[8]);
  assert.equal((await table(page, "levels"))[0][2], "50,257");
});

pageTest("from a folder: missing weights, and then tuning and a grammar", async (page) => {
  await prepare(page);
  await page.setInputFiles("#folder", folder);
  assert.match(await failure(page), /model_quantized\.onnx/);

  await page.selectOption("#dtype", "fp32");
  await page.setInputFiles("#folder", folder);
  await loaded(page);
  // The first change arrives while the model is still writing.
  for (const k of [1, 8]) {
    await field(page, "Top-k k").fill(String(k));
    assert.equal(prompt + (await text(page)), expected[k]);
  }
  await page.fill("#grammar", 'root ::= " at " [0-9]{2} "h"');
  assert.match(await text(page), /^ at \d\dh$/);
  assert.match(await page.textContent("#outcome"), /end of the text/);

  await page.fill("#prompt", "");
  assert.match(await page.textContent("#problem-text:not(:empty)"), /needs a prompt/);
});
