// The server behind `cargo xtask playground`.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pageTest, setting, text } from "./page.mjs";

const script = [join(import.meta.dirname, "../site.mjs"), join(setting("SCRATCH"), "served")];

pageTest("it prints a local address that works, and reports a port in use", async (page) => {
  const usual = await text(page);
  const server = spawn(process.execPath, [...script, "0"], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
    const url = new URL(String(line));
    assert.equal(url.hostname, "127.0.0.1");
    await page.goto(url.href);
    assert.equal(await text(page), usual);

    const second = spawnSync(process.execPath, [...script, url.port], { timeout: 120_000 });
    assert.equal(second.status, 1);
    assert.match(String(second.stderr), /choose another with --port/);
  } finally {
    server.kill();
  }
});
