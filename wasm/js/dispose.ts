// Engines without `using` lack the symbol. This is the one that transpilers fall back on.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");

export {};
