/** Modules that `bundle.mjs` has put inside the JavaScript, in base64. */

export const fromBase64 = (text: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** The larger ones are gzipped first, as base64 would hide their repeats from a server's gzip. */
export const inflate = (text: string): Response =>
  new Response(new Blob([fromBase64(text)]).stream().pipeThrough(new DecompressionStream("gzip")));
