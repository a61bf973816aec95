/** The template functions that ask Nomad. */
import { path } from "../../http/path.ts";
import { asBag } from "../../model/value.ts";
import { LimitError } from "../../template/budget.ts";
import { toText } from "../../template/bytes.ts";
import { type Functions, fail, fn, variadic } from "../../template/function.ts";
import { fromData, intOrFloat, isList, strings } from "../../template/values.ts";
import type { NomadClient } from "../client/client.ts";
import { variableUrl } from "../variables/api.ts";

const MAX_LOOKUPS = 200;

/** The part of a client that look-ups need. */
export type Reader = Pick<NomadClient, "get">;

type Answer = { data: unknown } | { error: unknown };

/** A template cannot wait. So a look-up without an answer ends the render, which starts over once Nomad has answered. */
export class Lookups {
  readonly #client: Reader;
  readonly #answers = new Map<string, Answer>();
  #asking: Promise<unknown> | undefined;

  constructor(client: Reader) {
    this.#client = client;
  }

  async run<T>(render: () => T): Promise<T> {
    for (;;) {
      try {
        return render();
      } catch (error) {
        if (!this.#asking) throw error;
        await this.#asking;
        this.#asking = undefined;
      }
    }
  }

  /** `onSecret` is told of the items of each variable that is read. */
  functions(onSecret: (text: string) => void): Functions {
    const value = (data: unknown) => fromData(data, intOrFloat);
    return {
      nomadRegions: fn([], () => {
        const regions = value(this.#get("/v1/regions"));
        return strings(isList(regions) ? regions.map(String).sort() : []);
      }),
      nomadNamespaces: fn([], () => value(this.#get("/v1/namespaces") ?? [])),
      nomadNamespace: fn(["string"], (name) => value(this.#get(path`/v1/namespace/${toText(name)}`))),
      nomadVariables: variadic(["string"], "string", (namespace, [prefix = "", ...more]) => {
        if (more.length > 0) fail("takes a namespace and at most one prefix");
        return value(this.#get("/v1/vars", { namespace: toText(namespace), prefix: toText(prefix) }) ?? []);
      }),
      nomadVariable: fn(["string", "string"], (name, namespace) => {
        const variable = this.#get(variableUrl({ path: toText(name) }), { namespace: toText(namespace) });
        for (const item of Object.values(asBag(asBag(variable).Items))) onSecret(String(item));
        return value(variable);
      }),
    };
  }

  #get(url: string, query: Record<string, string> = {}): unknown {
    const key = JSON.stringify([url, query]);
    const answer = this.#answers.get(key);
    if (answer && "data" in answer) return answer.data;
    if (answer) throw answer.error;
    if (this.#answers.size >= MAX_LOOKUPS)
      throw new LimitError(`the pack makes more than the limit of ${MAX_LOOKUPS} look-ups`);
    this.#asking = this.#client.get(url, { query }).then(
      (data) => this.#answers.set(key, { data }),
      (error) => this.#answers.set(key, { error }),
    );
    throw new Error("Nomad has not answered yet");
  }
}
