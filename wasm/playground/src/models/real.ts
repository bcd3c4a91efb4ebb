/** A model that transformers.js runs in a worker, so that the page stays responsive. */

import { Vocabulary } from "picosampler/grammar";
import { type Model, PACKAGE_HISTORY } from "./model.js";
import type { Call, Calls, Origin, Progress, Reply } from "./protocol.js";

/** Aborting `signal` stops the loading, or later frees the model. */
export async function loadReal(
  origin: Origin,
  onProgress: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<Model> {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const waiting: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  let ended: Error | undefined;
  const end = (reason: string) => {
    worker.terminate();
    ended = new Error(reason);
    for (const caller of waiting.splice(0)) caller.reject(ended);
  };
  signal.addEventListener("abort", () => end("The model was unloaded."));
  worker.onerror = (event) => end(event.message || "The site’s file worker.js did not load.");
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    if ("progress" in data) onProgress(data.progress);
    else if ("error" in data) waiting.shift()?.reject(new Error(data.error));
    else waiting.shift()?.resolve(data.result);
  };

  const remote = <Name extends keyof Calls>(name: Name) =>
    ((argument: unknown) =>
      new Promise((resolve, reject) => {
        if (ended) return reject(ended);
        waiting.push({ resolve, reject });
        worker.postMessage({ name, argument } satisfies Call);
      })) as Calls[Name];

  const { tokens, ends } = await remote("load")(origin);
  return {
    vocabulary: await Vocabulary.fromTokens(tokens, { eos_token_id: ends }),
    ends,
    history: PACKAGE_HISTORY,
    encode: remote("encode"),
    logits: remote("logits"),
  };
}
