/**
 * Keeps the address in step with the settings. Browsers limit how often it may change, so each
 * entry of the tab's history also has a draft, which is never behind.
 */

import { fromHash, MAX_LINK, toHash } from "./link.js";
import type { Settings } from "./settings.js";

const INTERVAL_MS = 400;

/** The key of the entry that the tab was last at, since a reload may lose the entry's state. */
const LAST_ENTRY = "playground-entry";

const currentEntry = () => (history.state as { entry?: string } | null)?.entry;

/** Storage may be forbidden or full. Then the address alone must do. */
function withDrafts<T>(use: (drafts: Storage) => T): T | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

const noteEntry = (entry = "") => withDrafts((drafts) => drafts.setItem(LAST_ENTRY, entry));

function entryBeforeReload(): string | undefined {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (arrival?.type !== "reload") return undefined;
  return withDrafts((drafts) => drafts.getItem(LAST_ENTRY)) ?? undefined;
}

export class Address {
  /** Only until the first reading. */
  #reloaded = entryBeforeReload();
  #changedAt = -Infinity;
  #timer?: number;

  /** The settings of the present entry; none at a bare address. Throws if the link is damaged. */
  read(): Settings | undefined {
    const entry = currentEntry() ?? this.#reloaded;
    this.#reloaded = undefined;
    noteEntry(entry);
    const draft = entry && withDrafts((drafts) => drafts.getItem(entry));
    if (draft) {
      this.#show(entry, draft);
      return fromHash(draft);
    }
    if (location.hash.length > MAX_LINK) throw new Error("It is too long.");
    return location.hash ? fromHash(location.hash) : undefined;
  }

  write(settings: Settings): void {
    const [known, hash] = [currentEntry(), toHash(settings)];
    const entry = known ?? `playground-${Math.random()}`;
    noteEntry(entry);
    const isKept = withDrafts((drafts) => (drafts.setItem(entry, hash), true));
    if (!isKept) withDrafts((drafts) => drafts.removeItem(entry));
    const wait = this.#changedAt + INTERVAL_MS - performance.now();
    if (!known || wait <= 0) return this.#show(entry, hash);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(
      () => currentEntry() === entry && this.#show(entry, hash),
      wait,
    );
  }

  #show(entry: string, hash: string): void {
    clearTimeout(this.#timer);
    this.#changedAt = performance.now();
    history.replaceState({ entry }, "", hash.length > MAX_LINK ? "#" : hash);
  }
}
