/** The bundler inlines a grammar file as its text. */
declare module "*.gbnf" {
  const text: string;
  export default text;
}

/** And a module in base64. */
declare module "*.wasm" {
  const text: string;
  export default text;
}
