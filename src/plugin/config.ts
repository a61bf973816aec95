import { check } from "../model/check.ts";
import { diff } from "../model/diff.ts";
import type { Fields } from "../model/field.ts";
import { normalize } from "../model/normalize.ts";
import { withEnvironment } from "../model/package.ts";
import { type Bag, containsUnknown, mapValues, own } from "../model/value.ts";
import { ClaimsFile } from "./ownership/claims-file.ts";
import { type Origin, Run } from "./ownership/run.ts";
import { interpret } from "./protocol/values.ts";
import { conceal, containsSecret, reveal, Secret } from "./secrets.ts";
import type { Session } from "./session.ts";
import { withCamelCaseInside } from "./snake-case.ts";

/** The engine's own keys, which arrive among the settings. */
const ENGINE_KEYS = ["version", "pluginDownloadURL", "pluginChecksums", "name", "parameterization"];

/** Most SDKs send a setting that is not a string as JSON text, with any secret marks inside or around it. */
export function decodeSettings(fields: Fields, args: Bag): Bag {
  const decodeText = (value: unknown): unknown => {
    if (value instanceof Secret) return new Secret(decodeText(value.value));
    if (typeof value !== "string") return value;
    try {
      return value === "" ? null : interpret(JSON.parse(value));
    } catch {
      return value;
    }
  };
  const decoded = mapValues(args, (value, key) => {
    if (ENGINE_KEYS.includes(key)) return undefined;
    return own(fields, key)?.traits.shape.kind === "string" ? value : decodeText(value);
  });
  return withCamelCaseInside(fields, decoded);
}

function findingsFor({ pkg }: Session, settings: Bag) {
  const { problems, warnings } = check(pkg.settings, settings);
  const canCheckRules = problems.length === 0 && !containsUnknown(settings);
  const broken = canCheckRules ? pkg.check(normalize(pkg.settings, settings)) : [];
  return { problems: [...problems, ...broken.filter((problem) => typeof problem === "string")], warnings };
}

/** The inputs come back unchanged but for secret marks. They are saved, so nothing from the environment is added. */
export function checkConfig(session: Session, urn: string, args: Bag) {
  const fields = session.pkg.settings;
  return session.run({ action: "check the provider's settings", urn, marked: [args] }, ({ log }) => {
    const decoded = decodeSettings(fields, args);
    const { problems, warnings } = findingsFor(session, reveal(decoded));
    for (const warning of warnings) log.warn(warning);
    const marked = conceal(fields, reveal(decoded), { like: [decoded] });
    const hide = (value: unknown, key: string) => (containsSecret(marked[key]) ? new Secret(reveal(value)) : value);
    return { inputs: mapValues(args, hide), problems };
  });
}

/** No setting replaces the provider, because that would replace all of its resources. */
export function diffConfig({ pkg }: Session, olds: Bag, news: Bag) {
  const [before = {}, after = {}] = [olds, news].map((args) =>
    normalize(pkg.settings, reveal(decodeSettings(pkg.settings, args))),
  );
  // A setting may be JSON text in the state, so a change cannot point inside it.
  const keys = new Set(diff(pkg.settings, before, after).map(({ path }) => String(path[0])));
  if (olds.version !== news.version) keys.add("version");
  const kindOf = (key: string) => (olds[key] === undefined ? "add" : news[key] === undefined ? "delete" : "update");
  return [...keys].map((key) => ({ path: [key], kind: kindOf(key), replaces: false }) as const);
}

export async function configure(session: Session, args: Bag, origin: Origin = {}): Promise<void> {
  // A plugin that the engine attaches to serves one run after another.
  await session.disconnect();
  const { pkg, environment } = session;
  const decoded = decodeSettings(pkg.settings, args);
  const resolved = withEnvironment(pkg.settings, reveal(decoded), environment);
  const settings = conceal(pkg.settings, resolved, { like: [decoded] });
  return session.run({ action: `configure the ${pkg.name} provider`, marked: [settings] }, async ({ signal }) => {
    const { problems } = findingsFor(session, reveal(decoded));
    if (problems.length > 0) throw new Error(problems.join("; "));
    const run = new Run(session.engine && new ClaimsFile(session.engine.address, pkg.name), resolved, origin);
    session.connection = { client: pkg.connect(resolved, environment), settings, run };
    await run.claims.join(signal);
  });
}
