/** A model that transformers.js runs in a worker, so that the page stays responsive. */

import { Vocabulary } from "picosampler/grammar";
import { type Model, PACKAGE_HISTORY } from "./model.js";
import type { Call, Calls, Origin, Progress, Reply } from "./protocol.js";

type Caller = <Name extends keyof Calls>(
  name: Name,
  argument: Parameters<Calls[Name]>[0],
) => ReturnType<Calls[Name]>;

/** A new worker, which lives until `signal` is aborted. */
function start(signal: AbortSignal, onProgress?: (progress: Progress) => void): Caller {
  signal.throwIfAborted();
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const ended = new Promise((_, reject) => {
    signal.addEventListener("abort", () => {
      worker.terminate();
      reject(new Error("The model was unloaded."));
    });
    worker.onerror = () => reject(new Error("The site’s file worker.js did not run."));
  });
  const ask = (call: Call) =>
    new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ("progress" in data) onProgress?.(data.progress);
        else if ("error" in data) reject(new Error(data.error));
        else resolve(data.result);
      };
      worker.postMessage(call);
    });
  return ((name, argument) => Promise.race([ended, ask({ name, argument })])) as Caller;
}

/** Aborting `signal` stops the loading, or later frees the model. */
export async function loadReal(
  origin: Origin,
  onProgress: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<Model> {
  let life = new AbortController();
  const begin = (report?: typeof onProgress) =>
    start(AbortSignal.any([signal, (life = new AbortController()).signal]), report);
  let call = begin(onProgress);
  const { tokens, ...facts } = await call("load", origin);

  let queue: Promise<unknown> = Promise.resolve();
  /** Once a run has failed, transformers.js fails every later one. So a new worker takes over. */
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const result = queue.then(async () => {
      if (life.signal.aborted) await (call = begin())("load", origin).catch(giveUp);
      return work();
    });
    queue = result.catch(() => undefined);
    return result;
  };
  const giveUp = (error: unknown): never => {
    life.abort();
    throw error;
  };

  return {
    ...facts,
    vocabulary: await Vocabulary.fromTokens(tokens, { eos_token_id: facts.ends }),
    history: PACKAGE_HISTORY,
    encode: (message) => inTurn(() => call("encode", message)),
    logits: (text) => inTurn(() => call("logits", text).catch(giveUp)),
  };
}
