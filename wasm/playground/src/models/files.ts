/** A real model's files, from a folder or a hub. Each error names the file or the cause. */

import { WEIGHTS } from "../settings.js";
import type { Origin, Progress } from "./protocol.js";

const CACHE = "picosampler-models";

/** A hub answers for a private model, and a bucket for a missing file, as if it were forbidden. */
const ABSENT = [401, 403, 404];

/** What comes in place of a file, and how it begins. */
const IMPOSTORS: [RegExp, string][] = [
  [/^\s*</, "a web page, not the file itself"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer: run “git lfs pull”"],
];

/** Pages that are not served securely have no cache, and private windows may refuse one. */
async function withCache<T>(use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await use(await caches.open(CACHE));
  } catch {
    return undefined;
  }
}

export class Files {
  readonly #found = new Map<string, Promise<Blob | undefined>>();
  /** By their addresses. */
  readonly #downloaded = new Map<string, Blob>();

  constructor(
    readonly origin: Origin,
    readonly onProgress: (progress: Progress) => void,
  ) {}

  /** A file that the model may do without. */
  find(path: string): Promise<Blob | undefined> {
    if (!this.#found.has(path)) this.#found.set(path, this.#fetch(path));
    return this.#found.get(path) as Promise<Blob | undefined>;
  }

  async need(path: string): Promise<Blob> {
    const file = await this.find(path);
    if (file) return file;
    const place = this.origin.files ? "The folder" : new URL(this.origin.hub).host;
    throw new Error(`${place} has no ${path}. ${await this.#advice(path)}`.trim());
  }

  /** Caches what was downloaded. Only a model that has run may be kept. */
  async keep(): Promise<void> {
    for (const [url, file] of this.#downloaded) {
      await withCache((cache) => cache.put(url, new Response(file)));
    }
    this.#downloaded.clear();
    this.#found.clear();
  }

  async #advice(missing: string): Promise<string> {
    if (missing === "config.json") {
      return this.origin.files
        ? "Choose the model’s own folder, which holds that file."
        : "Check the model’s name. A private or gated model must be opened as a folder.";
    }
    if (!missing.endsWith(".onnx")) return "";
    const others = [];
    for (const { title, file } of Object.values(WEIGHTS)) {
      if (await this.#has(file)) others.push(title);
    }
    return others.length
      ? `Under Weights, choose ${others.join(" or ")}, which it has.`
      : "The page needs a model in ONNX form.";
  }

  async #has(path: string): Promise<boolean> {
    return this.origin.files?.has(path) ?? (await this.#request(path, "HEAD")).ok;
  }

  async #fetch(path: string): Promise<Blob | undefined> {
    const file = this.origin.files ? this.origin.files.get(path) : await this.#download(path);
    const start = await file?.slice(0, 64).text();
    const [, impostor] = IMPOSTORS.find(([begins]) => begins.test(start ?? "")) ?? [];
    // A chat template may well begin with a tag.
    if (impostor && !path.endsWith(".jinja")) throw new Error(`${path} is ${impostor}.`);
    return file;
  }

  #url(path: string): string {
    const { hub, repository } = this.origin;
    return `${hub.replace(/\/+$/, "")}/${repository}/resolve/main/${path}`;
  }

  async #request(path: string, method: string): Promise<Response> {
    // The browser's own cache would keep a bad answer too.
    return fetch(this.#url(path), { method, cache: "no-store" }).catch(() => {
      const { host } = new URL(this.origin.hub);
      throw new Error(`${host} does not answer, or does not let pages read from it (CORS).`);
    });
  }

  async #download(path: string): Promise<Blob | undefined> {
    const cached = await withCache(async (cache) => (await cache.match(this.#url(path)))?.blob());
    if (cached) return cached;
    const { ok, status, headers, body } = await this.#request(path, "GET");
    if (ABSENT.includes(status)) return undefined;
    if (!ok) throw new Error(`The server answered ${status} for ${path}. Try again later.`);
    const progress = { loaded: 0, total: Number(headers.get("content-length")) };
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, output) => {
        progress.loaded += chunk.length;
        this.onProgress(progress);
        output.enqueue(chunk);
      },
    });
    const file = await new Response(body?.pipeThrough(counter)).blob().catch(() => {
      throw new Error(`The download of ${path} broke off. Try again.`);
    });
    this.#downloaded.set(this.#url(path), file);
    return file;
  }
}
