/** A value for transformers.js's `logits_processor`, in which ours stays the last. */

/** Whisper's `generate` pushes processors of its own onto the caller's list. They have this key. */
const isWhispers = (processor: object) => "begin_index" in processor;

/** `theirs`, then whatever Whisper adds for one call, then `ours`. */
export function processorList(theirs: readonly object[], ours: object): object[] {
  const list = [...theirs, ours];
  let [added, wasRead] = [0, false];
  const methods = {
    push: (...processors: object[]) => {
      for (const processor of processors) {
        if (!isWhispers(processor)) {
          list[list.length] = processor;
          continue;
        }
        // A call adds before it reads, so what was added before the last reading is another call's.
        if (wasRead) [added, wasRead] = (list.splice(theirs.length, added), [0, false]);
        list.splice(theirs.length + added++, 0, processor);
      }
      return list.length;
    },
    [Symbol.iterator]: () => ((wasRead = true), list.values()),
  };
  for (const key of ["push", Symbol.iterator] as const) {
    Object.defineProperty(list, key, { value: methods[key] });
  }
  return list;
}
