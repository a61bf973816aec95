import { own } from "../../src/model/value.ts";
import { Budget } from "../../src/template/budget.ts";
import { builtins } from "../../src/template/builtins.ts";
import { execute } from "../../src/template/execute.ts";
import { parse } from "../../src/template/parser.ts";
import { sprig } from "../../src/template/sprig/index.ts";
import { timeFunctions } from "../../src/template/sprig/time.ts";
import { fromData, intOrFloat } from "../../src/template/values.ts";

export const functions = { ...builtins, ...sprig, ...timeFunctions(Date.now) };

/** The bytes that Steppe's interpreter writes for a template. */
export const run = (text: string, data: unknown = {}): string =>
  new Budget().pay(() => {
    const file = parse({ name: "case.tpl", text }, { left: "[[", right: "]]" }, (name) =>
      Object.hasOwn(functions, name),
    );
    const library = {
      function: (name: string) => own(functions, name),
      template: (name: string) => file.defined.get(name),
    };
    return execute(file, fromData(data, intOrFloat), library);
  });
