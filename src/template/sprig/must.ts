import type { Functions } from "../function.ts";

/** Adds `mustX` for each `x`. In a template, the panic of `x` and the error of `mustX` have the same effect. */
export const withMustForms = (functions: Functions): Functions =>
  Object.fromEntries(
    Object.entries(functions).flatMap(([name, body]) => [
      [name, body],
      [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, body],
    ]),
  );
