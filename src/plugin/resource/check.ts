import { check } from "../../model/check.ts";
import { MAX_ENTRIES, TOO_MANY } from "../../model/limits.ts";
import { normalize } from "../../model/normalize.ts";
import { namesOf } from "../../model/ownership.ts";
import { inheriting } from "../../model/package.ts";
import type { Resource } from "../../model/resource.ts";
import { nameIn } from "../../model/urn.ts";
import { type Bag, containsUnknown, isZero, mapValues } from "../../model/value.ts";
import { conceal, reveal, Secret } from "../secrets.ts";
import type { Session, TaskContext } from "../session.ts";
import { type ResourceRequest, typeOf } from "./call.ts";
import { generateName, hasGeneratedName, type Naming } from "./naming.ts";

/** This comes before all else, since merely going through so many entries takes seconds. */
function countEntries(inputs: Bag): number {
  const sizeOf = (value: unknown): number =>
    value instanceof Secret ? sizeOf(value.value) : typeof value === "object" ? Object.keys(value ?? {}).length : 0;
  return Object.values(inputs).reduce((count: number, value) => count + sizeOf(value), 0);
}

/** Finds every problem, and gives the inputs to store: the program's own, plus any name that had to be made up. */
export function checkResource(session: Session, request: ResourceRequest, naming: Omit<Naming, "logicalName">) {
  const { urn, news = {}, oldInputs = {} } = request;
  const resource = session.resource(typeOf(request));
  const logicalName = nameIn(urn);
  return session.run({ action: `check ${resource.name} "${logicalName}"`, urn, marked: [news] }, async (context) => {
    if (countEntries(news) > MAX_ENTRIES)
      return { inputs: {}, problems: [`the lists and maps have ${TOO_MANY} in all`] };
    const given = reveal(news);
    const { problems, warnings } = check(resource.inputs, given);
    for (const warning of warnings) context.log.warn(warning);
    if (problems.length > 0) return { inputs: news, problems: problems.map(context.mask) };

    const known = mapValues(given, (value) => (containsUnknown(value) ? undefined : value));
    const derived = resource.defaults?.(normalize(resource.inputs, known)) ?? {};
    const filled = mapValues(derived, (value, key) => ((given[key] ?? "") === "" ? value : undefined));
    const isAutoNamed = resource.inputs.name?.traits.autoNamed;
    const isEmptyOnPurpose = given.name === "" && resource.inputs.name?.traits.keepsZero;
    if (isAutoNamed && !isEmptyOnPurpose && (filled.name ?? given.name ?? "") === "") {
      // A stack that has run with an empty name keeps the one that it was given.
      if (given.name === "" && !hasGeneratedName(reveal(oldInputs))) {
        return { inputs: news, problems: ["name cannot be empty. Leave it out to have one generated"] };
      }
      const generated = generateName(reveal(oldInputs), { ...naming, logicalName });
      if ("problem" in generated) return { inputs: news, problems: [generated.problem] };
      filled.name = generated.name;
    }

    const inputs: Bag = { ...given, ...filled, __defaults: isAutoNamed && Object.keys(filled) };
    const broken = containsUnknown(inputs)
      ? []
      : resource.check?.(normalize(resource.inputs, inputs), { ...context, urn });
    problems.push(...(broken ?? []).filter((problem) => typeof problem === "string").map(context.mask));
    if (problems.length === 0) await claim(session, resource, { ...context, urn }, inputs, reveal(oldInputs));
    return { inputs: conceal(resource.inputs, inputs, { like: [news] }), problems };
  });
}

/** Claims what the resource is to own. Its region is not known without the state or a server, so any matches. */
async function claim(session: Session, resource: Resource<unknown>, context: Checking, inputs: Bag, oldInputs: Bag) {
  const { claims } = session.connection;
  const { urn, client } = context;
  const offline = mapValues(resource.inputs, (field) => (field.traits.computed ? undefined : field));
  const objects = async (given: Bag) => {
    if (containsUnknown(given)) return { names: [] };
    const state = await inheriting(
      session.pkg,
      { ...resource, inputs: offline },
      normalize(resource.inputs, given),
      client,
    );
    return { names: namesOf(resource, state).concat(resource.identity.parts?.(state) ?? []) };
  };
  // Before a replacement the engine checks again without the old inputs, and a Diff has then told more of them.
  const had = claims.get(urn)?.had ?? (isZero(oldInputs) ? undefined : await objects(oldInputs));
  claims.set(urn, { urn, wants: await objects(inputs), had });
}

type Checking = TaskContext & { urn: string };
