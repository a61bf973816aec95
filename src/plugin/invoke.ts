import { check } from "../model/check.ts";
import { resultFields } from "../model/function.ts";
import type { Listed } from "../model/importing.ts";
import { normalize } from "../model/normalize.ts";
import { listFilters, listObjects } from "../model/package.ts";
import { zeroFilled } from "../model/spelling.ts";
import { type Bag, containsUnknown } from "../model/value.ts";
import { conceal, reveal } from "./secrets.ts";
import type { Session, Task } from "./session.ts";
import { withCamelCaseInside } from "./snake-case.ts";

type Request = Pick<Task, "isPreview" | "abandoned"> & { token: string };

export function invoke(session: Session, { token, args: sent, isPreview, abandoned }: Request & { args: Bag }) {
  const fn = session.function(token);
  const args = withCamelCaseInside(fn.inputs, sent);
  const task = { action: `call ${fn.name}`, member: fn, marked: [args], isPreview, abandoned };
  return session.run(task, async (context) => {
    const given = reveal(args);
    const { problems, warnings } = check(fn.inputs, given);
    for (const warning of warnings) context.log.warn(`${fn.name}: ${warning}`);
    // A result cannot hold unknowns, so a call that is not yet possible gives an empty one.
    if (problems.length > 0 || containsUnknown(given)) return { result: {}, problems: problems.map(context.mask) };

    const inputs = normalize(fn.inputs, given);
    const fields = { ...fn.inputs, ...resultFields(fn) };
    const outputs = await fn.call(inputs, context);
    if (!outputs) return { result: {}, problems };
    const found = normalize(fields, { id: fn.name, ...inputs, ...outputs });
    const result = { ...found, ...zeroFilled(resultFields(fn), found) };
    return { result: conceal(fields, result, { like: [args], taint: context.taint }), problems };
  });
}

/** The importable objects of a type, or nothing while a filter is unknown. */
export function list(
  session: Session,
  { token, query, abandoned }: Request & { query: Bag },
): Promise<Listed[] | undefined> {
  const resource = session.resource(token);
  return session.run({ action: `list ${resource.name} objects`, marked: [query], abandoned }, (context) => {
    const filters = reveal(query);
    const { problems } = check(listFilters(resource), filters);
    if (problems.length > 0) throw new Error(problems.join("; "));
    return containsUnknown(filters) ? undefined : listObjects(resource, filters, context);
  });
}
