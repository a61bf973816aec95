import { describe, expect, test } from "vitest";
import { type Bag, isBag, mapValues } from "../../src/model/value.ts";
import { Secret } from "../../src/plugin/secrets.ts";
import { Provider, secret, settingsFor } from "../support/driver.ts";
import { type Fault, type Seen, startProxy } from "../support/proxy.ts";
import { useSingle } from "./catalogue.ts";
import { Member } from "./stack.ts";

const singles = await Promise.all([useSingle("nomad"), useSingle("consul")]);

/** Shorter texts, and these, turn up by chance: as a default, in an API's path or in the name of a field. */
const SHORTEST = 8;
const COMMON = /^(service-\w+|complete|transparent|management)$/;

const mapTexts = (value: unknown, change: (text: string) => unknown): unknown => {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (value instanceof Secret) return value;
  if (isBag(value)) return mapValues(value, (item) => mapTexts(item, change));
  return typeof value === "string" ? change(value) : value;
};

/** The strings in a value that are not marked as secret. */
function clearTexts(value: unknown): string[] {
  const texts: string[] = [];
  mapTexts(value, (text) => texts.push(text));
  return texts;
}

const formsOf = (text: string) => [
  text,
  JSON.stringify(text).slice(1, -1),
  encodeURIComponent(text),
  Buffer.from(text).toString("base64"),
];

const echo = (status: number, { url, headers, body }: Seen): Fault => ({
  status,
  body: `cannot take ${url} ${JSON.stringify(headers)} ${body}`,
});

describe.each(singles)("with every string secret, nothing of $product shows one", ({ product, agent, entries }) => {
  test.concurrent.each(entries)("$name", async ({ name, prepare }) => {
    await using proxy = await startProxy(agent);
    await using provider = await Provider.start(product, settingsFor(product, proxy));
    const planted = `hush-${name}`;
    const member = new Member(provider, await prepare(planted), planted, "resource");
    const shown: string[] = [];
    // An ID cannot be secret in Pulumi.
    const show = ({ id: _, ...state }: Bag = {}) => shown.push(...clearTexts(state));
    let echoes = 0;

    /** Lets an operation fail at each of its requests in turn, first for a moment and then for good, until it is done. */
    async function throughEchoes(operation: () => Promise<unknown>) {
      const statuses = new Map<string, number[]>();
      for (let isDone = false; !isDone; ) {
        await provider.configure();
        let wasRefused = false;
        proxy.fault = (request) => {
          const kind = `${request.method} ${request.url.replace(/\?.*|[\da-f]{8}[\da-f-]*/g, "")}`;
          if (!statuses.has(kind)) statuses.set(kind, [429, 400]);
          const status = statuses.get(kind).shift();
          wasRefused ||= status === 400;
          return status && echo(status, request);
        };
        isDone = await operation().then(
          () => true,
          (error) => {
            if (!wasRefused) throw error;
            echoes++;
            shown.push(error.message);
            return false;
          },
        );
        proxy.fault = undefined;
        show(member.saved?.inputs);
        show(member.saved?.outputs);
      }
    }

    const expectNoLeak = (inputs: Bag) => {
      const texts = clearTexts(inputs).flatMap((text) => [text, ...(text.match(/hush-[\w-]+/g) ?? [])]);
      const isJobId = (text: string) => name === "job" && /^hush-job(-2)?$/.test(text);
      const secrets = [agent.token, ...texts].filter(
        (text) => text.length >= SHORTEST && !COMMON.test(text) && !isJobId(text),
      );
      const lines = [...shown.splice(0), ...provider.logs.splice(0).map(({ message }) => message)];
      expect(lines.filter((line) => secrets.flatMap(formsOf).some((form) => line.includes(form)))).toEqual([]);
    };

    const { rows } = member.scenario;
    for (const { inputs } of rows) {
      const marked = mapTexts(inputs, secret);
      show((await member.preview(marked)).outputs);
      await throughEchoes(() => member.up(marked));
      await throughEchoes(() => member.refresh());
      expectNoLeak(inputs);
    }
    await throughEchoes(() => member.destroy());
    expectNoLeak(rows[rows.length - 1].inputs);
    expect(echoes, "errors that echoed a request").toBeGreaterThan(1);
  });
});
