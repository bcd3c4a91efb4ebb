/** The bundler inlines a grammar file as its text. */
declare module "*.gbnf" {
  const text: string;
  export default text;
}
