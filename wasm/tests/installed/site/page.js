import * as picosampler from "picosampler";
import { tokens } from "./tokens.js";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const fromWorker = new Promise((resolve, reject) => {
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = ({ message }) => reject(new Error(`worker: ${message}`));
});

globalThis.answers = Promise.all([
  tokens(picosampler),
  tokens(picosampler, Float16Array),
  fromWorker,
]);
