// A toy instruct model in 8 and 4 bits, from mirrors and folders that are good and bad.

import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { download, mirror, tryDownload, tryFolder } from "./mirror.mjs";
import { copy, entry, field, linkTo, pageTest, REAL, setting, settingsOf } from "./page.mjs";
import { settled, stage, table, text, visit, words } from "./page.mjs";

const toy = setting("TOY");
const hub = await mirror(toy);
const WEIGHTS = "onnx/model_quantized.onnx";

const open = (page, settings) =>
  visit(page, linkTo({ source: "real", real: { ...REAL, hub: hub.url }, length: 12, ...settings }));

/** A copy of the toy, with some files replaced or, by `null`, removed. */
function variant(name, changes = {}) {
  const folder = join(setting("SCRATCH"), "folders", name);
  cpSync(toy, folder, { recursive: true });
  for (const [file, content] of Object.entries(changes)) {
    if (content === null) rmSync(join(folder, file));
    else writeFileSync(join(folder, file), content);
  }
  return folder;
}

const json = (file, changes) =>
  JSON.stringify({ ...JSON.parse(readFileSync(join(toy, file))), ...changes });
const half = (path) => readFileSync(path).subarray(0, readFileSync(path).length / 2);

pageTest("a mirror's bad answer is named, and is gone once it is mended", async (page) => {
  await open(page);
  const html = (response) => response.end("<!doctype html><p>Sign in");
  const breakOff = (response, path) => {
    response.setHeader("content-length", readFileSync(path).length);
    response.write(half(path), () => response.destroy());
  };
  for (const [file, fault, message] of [
    ["config.json", html, /config\.json is a web page/],
    ["tokenizer.json", (response) => response.writeHead(503).end(), /503 for tokenizer\.json/],
    [WEIGHTS, breakOff, /download of onnx\/model_quantized\.onnx broke off/],
    [WEIGHTS, (response, path) => response.end(half(path)), /quantized\.onnx is damaged or cut/],
  ]) {
    hub.faults.clear();
    hub.faults.set(`toy/${file}`, fault);
    assert.match(await tryDownload(page, "test/toy"), message);
  }
  hub.faults.clear();
  await download(page, "test/toy");
  const written = await text(page);

  await page.reload();
  hub.asked.length = 0;
  await download(page, "test/toy");
  assert.equal(await text(page), written);
  assert.ok(!hub.asked.includes(`toy/${WEIGHTS}`), "good weights are cached");
});

pageTest("a failed load names its file or cause, and the working model stays", async (page) => {
  await open(page);
  await download(page, "test/toy");
  const [written, link] = [await text(page), await copy(page, "Copy link")];

  assert.match(await tryDownload(page, "no/such"), /127\.0\.0\.1:\d+ has no config\.json\. Check/);
  await page.selectOption("#weights", "fp32");
  assert.match(await tryDownload(page, "test/toy"), /no onnx\/model\.onnx.*8-bit or 4-bit/);
  await page.selectOption("#weights", "q8");
  hub.faults.set("down/config.json", (response) => response.destroy());
  assert.match(await tryDownload(page, "test/down"), /127\.0\.0\.1:\d+ does not answer/);

  const float32 = variant("float32", { "onnx/model_q4.onnx": null });
  renameSync(join(float32, WEIGHTS), join(float32, "onnx/model.onnx"));
  for (const [folder, message] of [
    [
      float32,
      /has no onnx\/model_quantized\.onnx\. Under Weights, choose float32, which it has\.$/,
    ],
    [variant("a", { "tokenizer_config.json": null }), /has no tokenizer_config\.json\.$/],
    [variant("b", { "tokenizer.json": half(join(toy, "tokenizer.json")) }), /r\.json is damaged/],
    [variant("c", { "tokenizer.json": "{}" }), /tokenizer\.json is no tokenizer/],
    [variant("d", { [WEIGHTS]: "version https://git-lfs" }), /onnx is a Git LFS pointer/],
    [variant("e", { "config.json": json("config.json", { model_type: "vit" }) }), /“model_type”/],
  ]) {
    assert.match(await tryFolder(page, folder), message);
  }
  assert.equal(await copy(page, "Copy link"), link);
  await page.fill("#length", "20");
  assert.ok((await text(page)).startsWith(written.slice(0, -1)));
  assert.match(await page.textContent("#load-status"), /^Using test\/toy \(8-bit\)/);
});

pageTest("a link describes the model that wrote the text", async (page) => {
  await open(page);
  await page.selectOption("#weights", "q4");
  await download(page, "test/toy");
  await page.fill("#repository", "not/loaded");
  const mirrored = await copy(page, "Copy link");
  const named = { hub: hub.url, repository: "test/toy", folder: "", weights: "q4" };
  assert.deepEqual(settingsOf(mirrored).real, named);

  assert.equal(await tryFolder(page, variant("mine")), "");
  const local = await copy(page, "Copy link");
  await visit(page, mirrored);
  assert.ok(await page.isHidden("#text"), "another model's text is not shown");
  assert.equal(await page.inputValue("#hub"), hub.url);
  await page.goto("about:blank");
  await page.goto(local);
  assert.match(await words(page, "#load-status"), /for the folder mine \(4-bit\)\. Open it/);
});

pageTest("a prompt past the context gets a message, and the next one works", async (page) => {
  await open(page);
  await download(page, "test/toy");
  const written = await text(page);
  await page.fill("#prompt", "a".repeat(201));
  assert.match(await words(page, "#problem-text"), /has 201 tokens.*at most 200/);
  await page.fill("#prompt", "a".repeat(198));
  assert.equal(await words(page, "#outcome"), "3 tokens, which fill the model’s context");

  // One that does not state its context fails in the runtime.
  const config = json("config.json", { max_position_embeddings: undefined });
  assert.equal(await tryFolder(page, variant("unstated", { "config.json": config })), "");
  await page.fill("#prompt", "a".repeat(201));
  assert.match(await words(page, "#problem-text"), /^The model failed on a text of 201 tokens/);
  await page.fill("#prompt", "Emma was");
  assert.equal(await text(page), written);
  await page.fill("#prompt", "");
  assert.match(await words(page, "#problem-text"), /needs a prompt/);
});

pageTest("in 8 bits, the odds do not depend on the edits that led to them", async (page) => {
  await open(page, { chain: [stage("temperature", { t: 1 }), stage("dist")], length: 60 });
  await download(page, "test/toy");
  await settled(page);
  await field(page, "Temperature t").fill("1.01");
  const odds = async () => {
    await settled(page);
    return page.locator(".token").evaluateAll((all) => all.map((it) => it.ariaLabel));
  };
  const edited = await odds();
  await page.fill("#prompt", "Another");
  await settled(page);
  await page.fill("#prompt", "Emma was");
  assert.deepEqual(await odds(), edited);
});

pageTest("an instruct model's prompt goes into its chat template", async (page) => {
  const chain = [stage("greedy")];
  await open(page, { isChat: true, system: "Be brief.", prompt: "Hi", chain });
  await download(page, "test/toy");
  const templated =
    "<|im_start|>system\nBe brief.<|im_end|><|im_start|>user\nHi<|im_end|><|im_start|>assistant\n";
  assert.equal(await words(page, "#templated"), templated);
  assert.match(await copy(page, "Copy as Rust"), /PROMPT: .*\[\s+256, 115, 121,/);
  const fates = await table(page, "fates");
  await page.uncheck("#chat");
  assert.ok(await page.isHidden("#system"));
  assert.notDeepEqual(await table(page, "fates"), fates);
  await page.fill("#prompt", templated);
  assert.deepEqual(await table(page, "fates"), fates);

  // Newer models keep the template in a file, and others have none.
  const plain = { "tokenizer_config.json": json("tokenizer_config.json", { chat_template: null }) };
  const jinja = { ...plain, "chat_template.jinja": "<{{ messages[-1].content }}>" };
  assert.equal(await tryFolder(page, variant("jinja", jinja)), "");
  await page.check("#chat");
  await entry(page, "Prompt").fill("Hi");
  assert.equal(await words(page, "#templated"), "<Hi>");
  assert.equal(await tryFolder(page, variant("base", plain)), "");
  assert.ok(await page.isHidden("#chat"));
  assert.equal(await words(page, "#prompt-echo"), "Hi");
});
