/** A package with one resource that lives in memory, for what the protocol does around any resource. */
import { sleep } from "../../src/http/concurrency.ts";
import * as f from "../../src/model/fields.ts";
import { functionsOf } from "../../src/model/function.ts";
import type { Package } from "../../src/model/package.ts";
import { resourcesOf } from "../../src/model/resource.ts";
import type { Bag } from "../../src/model/value.ts";

export const boxes = new Map<string, Bag>();
export const seen: { settings?: Bag } = {};

const box = resourcesOf()({
  name: "Box",
  description: "A box.",
  example: {},
  importId: "<name>",
  inputs: {
    name: f.name("Its name.").replaces(),
    shape: f.string("Its shape.").default("square").replaces(),
    labels: f.stringMap("Its labels."),
    items: f.objectList("What is in it.", { text: f.string("An item."), pin: f.string("A code.").secret() }),
    lifetime: f.duration("How long it lasts."),
    fault: f.string("How writing it goes wrong.").oneOf("before", "halfway", "after", "hang", "bug").local(),
  },
  outputs: { serial: f.integer("Never changes.").stable(), summary: f.string("Quotes its labels.") },
  identity: { id: ({ name }) => name },
  async write({ fault, ...contents }, { old, checkpoint, log, signal }) {
    if (fault === "before") throw new Error(`refused ${JSON.stringify(contents.labels)}`);
    if (fault === "bug") return undefined.serial;
    const stored = {
      ...contents,
      serial: old?.serial ?? boxes.size,
      summary: Object.values(contents.labels ?? {}).join(),
    };
    boxes.set(contents.name, stored);
    if (fault === "halfway") {
      checkpoint({ ...stored, items: contents.items.slice(0, 1) });
      throw new Error("it broke off");
    }
    checkpoint(stored);
    for (const message of ["packing", "packing", `packed ${stored.summary}`]) log.status(message);
    if (fault === "after") throw new Error("it is not healthy");
    if (fault !== "hang") return;
    signal.addEventListener("abort", () => log.info(signal.reason.message));
    await sleep(600_000, signal);
  },
  read: async ({ id }) => (boxes.has(id) ? { labels: undefined, items: undefined, ...boxes.get(id) } : undefined),
  delete: async ({ id }) => boxes.delete(id),
  list: async () => [...boxes.keys()].map((name) => ({ id: name, name })),
});

const getEcho = functionsOf()({
  name: "getEcho",
  description: "Repeats a text.",
  example: { text: "hi" },
  inputs: { text: f.string("The text.").required() },
  outputs: { twice: f.string("The text, twice."), rest: f.stringList("Nothing.") },
  call: async ({ text }) => ({ twice: text + text }),
});

export const shelf: Package = {
  name: "shelf",
  displayName: "Shelf",
  version: "1.2.3",
  description: "Boxes.",
  settings: {
    address: f.string("Where it is.").env("SHELF_ADDRESS", "SHELF_ADDR"),
    token: f.string("A token.").secret(),
    insecure: f.boolean("Skips checks.").env("SHELF_INSECURE"),
    headers: f.objectList("Headers.", { name: f.string("A name.").required(), value: f.string("A value.") }),
  },
  check: () => [],
  connect(settings) {
    seen.settings = settings;
    return () => undefined;
  },
  places: {
    current: async () => ({}),
    at: (client) => client,
    regions: async () => [],
    cluster: async () => ({ id: "shelf", marks: [], servers: [], index: 0 }),
  },
  resources: [box],
  functions: [getEcho],
};
