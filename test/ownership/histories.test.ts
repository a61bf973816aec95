/** Plays random histories against real agents. `STEPPE_HISTORIES` sets how many, and `STEPPE_SEED` which. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { useConsul, useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { type Declaration, type Entry, PLANNED, Stack } from "./engine.ts";
import { type Family, families, type Stored } from "./families.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const agents = { nomad, consul };

const histories = Number(process.env.STEPPE_HISTORIES ?? 6 * families.length);
const seed = Number(process.env.STEPPE_SEED ?? 1);
const SLOTS = 4;

const below = (count: number) => fc.nat(count - 1);
const seldom = below(4).map((roll) => roll === 3);
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.tuple(seldom, value).map(([is, it]) => (is ? it : undefined));

const HONEST = ["add", "add", "edit", "move", "remove", "alias", "provider", "revert"] as const;
const change = (kinds: readonly string[]) =>
  fc.record({ kind: fc.constantFrom(...kinds), resource: below(2), choice: below(SLOTS), adopt: fc.boolean() });

const step = (isHonest: boolean) =>
  fc.record({
    stack: below(isHonest ? 1 : 2),
    command: fc.constantFrom(
      "up",
      "up",
      "up",
      "up",
      "up",
      "refresh",
      "destroy",
      ...(isHonest ? [] : ["make", "unmake"]),
    ),
    slot: below(SLOTS),
    changes: fc.array(change(isHonest ? HONEST : [...HONEST, "rename", "rename", "revert"]), {
      minLength: 1,
      maxLength: 3,
    }),
    force: sometimes(fc.constantFrom("replaceOnChanges", "deleteBeforeReplace", ...(isHonest ? [] : ["replace"]))),
    failure: sometimes(fc.record({ after: below(3), isKill: isHonest ? fc.constant(false) : seldom })),
    isParallel: fc.boolean(),
  });

const history = seldom.chain((isHonest) =>
  fc.record({ isHonest: fc.constant(isHonest), steps: fc.array(step(isHonest), { minLength: 4, maxLength: 10 }) }),
);

type History = typeof history extends fc.Arbitrary<infer T> ? T : never;
type Step = History["steps"][number];
/** One of the two resources of a program. */
type Resource = Omit<Declaration, "inputs"> & { slot: number; text: string; adopt: boolean };

let counter = 0;

/** A program as its author changes it. An honest one keeps each resource to names of its own. */
class Program {
  resources: (Resource | undefined)[] = [];
  #previous: (Resource | undefined)[] = [];

  change({ changes }: Step, types: string[], isHonest: boolean) {
    const before = this.resources;
    for (const { kind, resource: index, choice, adopt: mayAdopt } of changes) {
      if (kind === "revert") {
        // Going back on an alias is a rename too, and an honest author gives it an alias in turn.
        const aliased = (was: Resource, now = was) => ({ ...was, aliases: [...now.aliases, now.name] });
        this.resources = this.#previous.map((was, at) => (was && isHonest ? aliased(was, this.resources[at]) : was));
        break;
      }
      const [now, text, name] = [this.resources[index], `t${++counter}`, `r${index}-${counter}`];
      const [slot, type] = [isHonest ? 2 * index + (choice % 2) : choice, types[choice % types.length]];
      const adopt = mayAdopt && !isHonest;
      const changed = {
        add: now ?? {
          name: `r${index}`,
          type: isHonest ? types[index % types.length] : type,
          slot,
          text,
          adopt,
          provider: 0,
          aliases: [],
        },
        edit: now && { ...now, text },
        move: now && { ...now, slot },
        alias: now && { ...now, name, aliases: [...now.aliases, now.name] },
        rename: now && { ...now, name, type, adopt, aliases: [], provider: choice >> 1 },
        provider: now && { ...now, provider: 1 - now.provider },
      }[kind];
      this.resources = [0, 1].map((at) => (at === index ? changed : this.resources[at]));
    }
    this.#previous = before;
  }
}

async function play(family: Family, providers: Provider[], { isHonest, steps }: History) {
  const agent = agents[family.product];
  const prefix = `h${++counter}`;
  const names = Array.from({ length: SLOTS }, (_, slot) => `${prefix}-${slot}`);
  const look = () => Promise.all(names.map((name) => family.read(agent, name)));

  /** The object that each entry of a state stands for. */
  const held = new Map<Entry, unknown>();
  const slots = new Map<Entry, number>();
  /** The stack that last wrote each object. */
  const writers = new Map<unknown, Stack>();
  let [program, deletedFirst]: [Resource[], unknown[]] = [[], []];
  const stacks = ["dev", "test"].map((name) => {
    const stack = new Stack(name, providers);
    stack.onDeletedFirst = (entry) => deletedFirst.push(held.get(entry));
    stack.onSaved = async (entry, before, wasWritten) => {
      const slot = program.find(({ name }) => name === entry.name)?.slot ?? slots.get(before);
      slots.set(entry, slot);
      // A Consul policy is known by its ID, whatever it is called by now.
      const id = family.title === "Consul policy" ? entry.saved.id : (await family.read(agent, names[slot]))?.id;
      held.set(entry, wasWritten ? id : held.get(before));
    };
    return { stack, source: new Program() };
  });

  async function run({ stack }: (typeof stacks)[number], resources: Resource[], step: Partial<Step>) {
    const { force, failure, isParallel } = step;
    const [before, owned] = [await look(), stack.entries.map((entry) => held.get(entry))];
    [program, deletedFirst] = [resources, []];
    const options = { [force ?? ""]: true, ...(force === "deleteBeforeReplace" && { replace: true }) };
    const declarations = resources.map(({ slot, text, adopt, ...rest }) => ({
      ...rest,
      ...options,
      inputs: { ...family.types[rest.type](names[slot], text), ...(adopt && { adopt }) },
    }));
    const registered = await stack.up(declarations, { failure, isParallel });
    const after = await look();

    for (const [slot, was] of before.entries()) {
      if (!was || owned.includes(was.id) || resources.some((each) => each.adopt && each.slot === slot)) continue;
      if (family.isStamped && writers.get(was.id) === stack) continue;
      expect(after[slot], `${names[slot]}, which is not this stack's`).toEqual(was);
    }
    for (const [slot, now] of after.entries()) if (now && now.text !== before[slot]?.text) writers.set(now.id, stack);
    const has = (all: (Stored | undefined)[], id: unknown) => all.some((stored) => stored && stored.id === id);
    for (const entry of registered) {
      const id = held.get(entry);
      const isLostAlready = owned.includes(id) && !has(before, id);
      if (isLostAlready || deletedFirst.includes(id) || id === undefined) continue;
      expect(has(after, id), `the object of ${entry.name} is still there`).toBe(true);
    }
    const errors = stack.errors.filter((message) => message !== PLANNED);
    expect(errors.filter((message) => isHonest || !EXPECTED.test(message))).toEqual([]);
    if (!isHonest || stack.errors.length > 0) return;
    const wanted = names.map((_, slot) => resources.find((each) => each.slot === slot)?.text);
    expect(
      after.map((stored) => stored?.text),
      "what an honest run leaves",
    ).toEqual(wanted);
  }

  for (const step of steps) {
    const site = stacks[step.stack];
    const stored = await family.read(agent, names[step.slot]);
    if (step.command === "make" && !stored) await family.make(agent, names[step.slot], `hand${++counter}`);
    if (step.command === "unmake" && stored) await family.remove(agent, names[step.slot], stored.id);
    if (step.command === "destroy") await run(site, [], step);
    if (step.command === "refresh") {
      program = [];
      await site.stack.refresh();
    }
    if (step.command !== "up") continue;
    site.source.change(step, Object.keys(family.types), isHonest);
    const resources = site.source.resources.filter((resource) => resource !== undefined);
    await run(site, resources, step);
    // What a failed run leaves to be deleted is known only to its successor, and only by its own create index.
    const isSettled =
      site.stack.errors.length === 0 || step.changes.every(({ kind }) => kind === "edit" || kind === "move");
    const hasParts = resources.some(({ type }) => family.parts?.includes(type));
    if (isHonest && site.stack.errors.length > 0 && (hasParts || !isSettled)) await run(site, resources, {});
  }
  if (isHonest) await run(stacks[0], [], {});
}

/** The refusals of the ownership rules, and what Consul says of a policy that another stack has renamed or removed. */
const EXPECTED = /already has|not the one that this stack made|someone else has|already exists|[Cc]annot find policy/;

test.concurrent.for(families)(
  "no history harms a $title, and no honest one is refused",
  { timeout: 0 },
  async (family) => {
    const settings = settingsFor(family.product, agents[family.product]);
    await using first = await Provider.start(family.product, settings);
    await using second = await Provider.start(family.product, settings, { beside: first });
    const numRuns = Math.ceil(histories / families.length);
    const property = fc.asyncProperty(history, (each) => play(family, [first, second], each));
    await fc.assert(property, { seed: 100 * seed + families.indexOf(family), numRuns, endOnFailure: true });
  },
);
