import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import type { Resource } from "../../model/resource.ts";
import { type Access, accessOf, type Client, type Product, products, refuseOtherProduct } from "../cluster.ts";
import { type Connection, resolveConnection } from "../connection.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { isSteppeVersion, type PackageName, packageNames } from "../packages.ts";
import { findProject, type Project, pluginEntries } from "../project.ts";
import { Provider } from "../provider.ts";
import { sdksOf } from "../sdks.ts";
import { type StackResource, stackName, stackResources } from "../stack.ts";
import { Claims } from "./claims.ts";
import { Discovery, type Remark, remarkOn, type Search } from "./discover.ts";
import { leaveOutNomadGateways } from "./gateways.ts";
import { withNamespaces } from "./listing.ts";
import { importEntry, withNames } from "./names.ts";
import { NO_ROOM } from "./program/config.ts";
import { saveProgram } from "./program/index.ts";
import { languageOf } from "./program/languages.ts";
import { Reader } from "./reader.ts";
import { nextSteps, type Report, releaseSteps, summary } from "./report.ts";
import { importFileText, refuseTarget } from "./stamp.ts";
import { finishMove } from "./terraform/release.ts";
import { readState } from "./terraform/state.ts";
import { chooseTypes } from "./types.ts";
import { hintsFor, type ImportOptions, refuseMisuse } from "./usage.ts";

export async function importCluster(name: PackageName, options: ImportOptions, given: Host): Promise<number> {
  const file = options.out === "-" ? undefined : resolve(given.cwd, options.out ?? `${name}-import.json`);
  const product = products[name];
  const { pkg } = product;
  const project = findProject(given.cwd);
  const hasOurSdk = isSteppeVersion(name, (project && sdksOf(project, name)[0]?.version) ?? "");
  const types = chooseTypes(pkg, options, hasOurSdk);
  refuseMisuse(name, options, types);
  if (file) refuseTarget(file);
  const instances = options.from === undefined ? undefined : await readState(options.from, name, given);

  // Each run of Pulumi takes longer than a small import, so it is asked for the selected stack only once.
  const stack = project && (await stackName(project, options.stack, given));
  const host = { ...given, env: { ...given.env, PULUMI_STACK: stack } };
  const [connection, inStack] = await Promise.all([resolveConnection(pkg, options, host), resourcesOf(stack, host)]);
  for (const warning of connection.warnings) host.err(`warning: ${warning}\n`);
  const wantsProgram = options.program && project && file;
  const language = wantsProgram ? languageOf(project, file) : undefined;
  // These two modules load the rules that find secrets, which no other command needs.
  const [{ withSecretsApart }, { discoverInState }] = await Promise.all([
    import("./secrets.ts"),
    import("./terraform/index.ts"),
  ]);

  const { move, findings, found } = await Provider.use(pkg, connection.settings, host.env, async (provider) => {
    const { access, filters } = await reach(product, provider, connection, options, host);
    const search: Search = {
      reader: new Reader(provider),
      filters,
      managed: Claims.ofStack(pkg, inStack ?? []),
      ownToken: "accessor" in access ? access.accessor : undefined,
      progress: (type, count) => count > 0 && host.err(`${String(count).padStart(6)}  ${type}\n`),
    };
    const move = instances && (await discoverInState(instances, product, types, options, search));
    const findings = move ?? (await discover(types, search, access, options, host));
    const found = await search.reader.each(findings.found, (object) => withSecretsApart(object, search.reader));
    return { move, findings, found };
  });

  const named = withNames(pkg, found, inStack);
  const destination = wantsProgram && language && { importFile: file, project, language, stack, inStack };
  const saved = destination && named.length > 0 ? await saveProgram(name, named, destination, host) : undefined;
  const { objects = [], unsafe = [] } = Object.groupBy(named, (object) =>
    saved?.leftOut.has(object) || (wantsProgram && !language && object.hasSecrets) ? "unsafe" : "objects",
  );
  const entries = objects.map((object) => ({ ...importEntry(pkg, object), inputs: saved?.encrypted.get(object) }));
  if (file) writeFileSync(file, importFileText(entries));
  else host.out(asJson({ resources: entries }));

  const report: Report = {
    file,
    program: saved?.written,
    resources: entries,
    skipped: [...findings.skipped, ...unsafe.map((object) => remarkOn(object, saved ? NO_ROOM : GENERATOR_LEAKS))],
    unseen: findings.unseen,
    warnings: findings.warnings,
    possibleSecrets: objects.flatMap(({ resource, logicalName, places }) =>
      places.map((place) => ({ type: resource.name, name: logicalName, place })),
    ),
    terraform: move && finishMove(move, objects, file),
  };
  const hints = hintsFor(options, types, objects, hasOurSdk);
  if (project && !hasOurSdk && usesOnlyTheOther(project, name))
    hints.push(`This project does not use Steppe for ${name} yet. Before the import, run: steppe use --sdk ${name}`);
  const situation = { project, stack, language, hasSecrets: objects.some(({ hasSecrets }) => hasSecrets) };
  if (options.json) host.out(asJson(report));
  else if (!file) host.err(summary(report, hints));
  else
    host.out(summary(report, [...hints, ...nextSteps(report, situation, host.cwd), ...releaseSteps(report, host.cwd)]));
  return report.unseen.length > 0 || unsafe.length > 0 || report.program?.failure ? EXIT.incomplete : EXIT.ok;
}

/** Whether `steppe use` chose only the other provider, so that Pulumi would import with the bridged one. */
function usesOnlyTheOther(project: Project, name: PackageName): boolean {
  const named = pluginEntries(project.data).map((entry) => entry.name);
  return !named.includes(name) && packageNames.some((other) => named.includes(other));
}

async function discover(
  types: Resource<unknown>[],
  search: Search,
  access: Access,
  options: ImportOptions,
  host: Host,
) {
  const discovery = new Discovery(search);
  discovery.unseen.push(...accessLimits(access));
  await discovery.discover(types);
  await leaveOutNomadGateways(discovery, search.reader.provider, options.stack, host);
  return discovery;
}

const GENERATOR_LEAKS =
  "it holds a secret, which Pulumi's generator would write into the code in plaintext. " +
  "To import it and write its code yourself, give --no-program";

/** Checks the cluster, the token and the namespace, since a wrong one would look like an empty cluster. */
function reach(
  product: Product,
  provider: Provider<Client>,
  connection: Connection,
  options: ImportOptions,
  host: Host,
) {
  const { pkg } = product;
  return provider.run(`read ${pkg.displayName}`, async (context) => {
    const { client, mask } = context;
    host.err(mask(`Reading ${pkg.displayName} at ${client.endpoint.address}\n`));
    await refuseOtherProduct(product, client);
    const access = await accessOf(product, connection, client);
    return { access, filters: await withNamespaces(pkg, options, context, accessLimits(access).length === 0) };
  });
}

function accessLimits({ kind }: Access): Remark[] {
  if (kind === "anonymous") return [{ reason: "there is no token, so only what anyone may read is listed" }];
  if (kind !== "limited") return [];
  return [{ reason: "the token is not a management token, so whatever its policies hide is missing" }];
}

/** Returns nothing if the stack cannot be read. A stack whose secrets cannot be decrypted still shows most names. */
async function resourcesOf(stack: string | undefined, host: Host): Promise<StackResource[] | undefined> {
  if (!stack) return [];
  try {
    return await stackResources(stack, host).catch(() => stackResources(stack, host, { keepSecretsClosed: true }));
  } catch (error) {
    host.err(`warning: stack ${stack} could not be read, so what it manages is listed too: ${messageOf(error)}\n`);
    return undefined;
  }
}
