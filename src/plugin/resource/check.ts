import { check } from "../../model/check.ts";
import { MAX_ENTRIES, TOO_MANY } from "../../model/limits.ts";
import { normalize } from "../../model/normalize.ts";
import { nameIn } from "../../model/urn.ts";
import { type Bag, containsUnknown, mapValues } from "../../model/value.ts";
import { conceal, reveal, Secret } from "../secrets.ts";
import type { Session } from "../session.ts";
import { generationIn } from "../state/record.ts";
import { typeOf } from "./call.ts";
import { claimOf } from "./claim.ts";
import { generateName, type Naming } from "./naming.ts";
import type { ResourceRequest } from "./request.ts";

/** The count comes before every other check, because merely going through so many entries takes seconds. */
function countEntries(inputs: Bag): number {
  const sizeOf = (value: unknown): number =>
    value instanceof Secret ? sizeOf(value.value) : typeof value === "object" ? Object.keys(value ?? {}).length : 0;
  return Object.values(inputs).reduce((count: number, value) => count + sizeOf(value), 0);
}

/** Finds every problem, and gives the inputs to store: the program's own, plus any generated name. */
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
      if (given.name === "")
        return { inputs: news, problems: ["name cannot be empty. Leave it out to have one generated"] };
      const generated = generateName(reveal(oldInputs), { ...naming, logicalName });
      if ("problem" in generated) return { inputs: news, problems: [generated.problem] };
      filled.name = generated.name;
    }

    const inputs: Bag = { ...given, ...filled, __defaults: isAutoNamed && Object.keys(filled) };
    const broken = containsUnknown(inputs)
      ? []
      : resource.check?.(normalize(resource.inputs, inputs), { ...context, urn });
    problems.push(...(broken ?? []).filter((problem) => typeof problem === "string").map(context.mask));
    if (problems.length === 0) {
      const { run } = session.connection;
      run.notePredecessor(request);
      // Before a replacement the engine checks again, and a Diff may have told by then what the resource had.
      const had = run.claims.get(urn)?.had;
      const succeeds = generationIn(run.predecessors.get(urn)?.oldOutputs);
      run.claims.set(urn, { urn, had, succeeds, ...(await claimOf(session.pkg, resource, inputs, context.client)) });
    }
    return { inputs: conceal(resource.inputs, inputs, { like: [news] }), problems };
  });
}
