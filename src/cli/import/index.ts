import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { containsSecret } from "../../plugin/secrets.ts";
import { type Access, accessOf, type Client, type Product, products, refuseOtherProduct } from "../cluster.ts";
import { type Connection, resolveConnection } from "../connection.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { isSteppeVersion, type PackageName } from "../packages.ts";
import { findProject } from "../project.ts";
import { Provider } from "../provider.ts";
import { sdksOf } from "../sdks.ts";
import { type StackResource, stackName, stackResources } from "../stack.ts";
import { Claims } from "./claims.ts";
import { Discovery, type Remark, remarkOn } from "./discover.ts";
import { leaveOutNomadGateways } from "./gateways.ts";
import { withNamespaces } from "./listing.ts";
import { importEntry, withNames } from "./names.ts";
import { NO_ROOM } from "./program/config.ts";
import { saveProgram } from "./program/index.ts";
import { languageOf } from "./program/languages.ts";
import { Reader } from "./reader.ts";
import { nextSteps, type Report, summary } from "./report.ts";
import { importFileText, refuseTarget } from "./stamp.ts";
import { chooseTypes } from "./types.ts";
import { hintsFor, type ImportOptions, refuseMisuse } from "./usage.ts";

export async function importCluster(name: PackageName, options: ImportOptions, host: Host): Promise<number> {
  const file = options.out === "-" ? undefined : resolve(host.cwd, options.out ?? `${name}-import.json`);
  const { pkg } = products[name];
  const project = findProject(host.cwd);
  const hasOurSdk = isSteppeVersion(name, (project && sdksOf(project, name)[0]?.version) ?? "");
  const types = chooseTypes(pkg, options, hasOurSdk);
  refuseMisuse(name, options, types);
  if (file) refuseTarget(file);

  const connection = await resolveConnection(pkg, options, host);
  for (const warning of connection.warnings) host.err(`warning: ${warning}\n`);
  const stack = project && (await stackName(project, options.stack, host));
  const inStack = await resourcesOf(stack, host);
  const language = options.program && project && file ? languageOf(project, file) : undefined;
  // The rules that find secrets are loaded only by this command.
  const { placesOfSecrets, withSecretsApart } = await import("./secrets.ts");

  const { found, ...remarks } = await Provider.use(pkg, connection.settings, host.env, async (provider) => {
    const { access, filters } = await reach(products[name], provider, connection, options, host);
    const reader = new Reader(provider);
    const discovery = new Discovery({
      reader,
      filters,
      managed: Claims.ofStack(pkg, inStack ?? []),
      ownToken: "accessor" in access ? access.accessor : undefined,
      progress: (type, count) => count > 0 && host.err(`${String(count).padStart(6)}  ${type}\n`),
    });
    discovery.unseen.push(...blindSpots(access));
    await discovery.take(types);
    await leaveOutNomadGateways(discovery, provider, options.stack, host);
    const { skipped, unseen, warnings } = discovery;
    const found = await reader.each(discovery.found, async (object) => {
      const hasSecrets = containsSecret(object.inputs);
      const inputs = hasSecrets && language ? await withSecretsApart(object, reader) : object.inputs;
      return { ...object, inputs, hasSecrets, places: hasSecrets ? placesOfSecrets(object) : [] };
    });
    return { found, skipped, unseen, warnings };
  });

  const named = withNames(pkg, found, inStack);
  const destination = language && project && file ? { importFile: file, project, language, stack, inStack } : undefined;
  const saved = destination && named.length > 0 ? await saveProgram(name, named, destination, host) : undefined;
  const leavesCodeToPulumi = options.program && project && file && !language;
  const { objects = [], unsafe = [] } = Object.groupBy(named, (object) =>
    saved?.leftOut.has(object) || (leavesCodeToPulumi && object.hasSecrets) ? "unsafe" : "objects",
  );
  for (const object of unsafe) remarks.skipped.push(remarkOn(object, saved ? NO_ROOM : GENERATOR_LEAKS));
  const entries = objects.map((object) => importEntry(pkg, object));
  if (file) writeFileSync(file, importFileText(entries));
  else host.out(asJson({ resources: entries }));

  const report: Report = {
    file,
    program: saved?.written,
    resources: entries,
    ...remarks,
    possibleSecrets: objects.flatMap(({ resource, logicalName, places }) =>
      places.map((place) => ({ type: resource.name, name: logicalName, place })),
    ),
  };
  const hints = hintsFor(options, types, objects, hasOurSdk);
  const situation = { project, stack, language, hasSecrets: objects.some(({ hasSecrets }) => hasSecrets) };
  if (options.json) host.out(asJson(report));
  else if (!file) host.err(summary(report, hints));
  else host.out(summary(report, [...hints, ...nextSteps(report, situation, host.cwd)]));
  return report.unseen.length > 0 || unsafe.length > 0 || report.program?.failure ? EXIT.incomplete : EXIT.ok;
}

const GENERATOR_LEAKS =
  "it holds a secret, which Pulumi's generator would write into the code in plaintext. " +
  "To import it and write its code yourself, give --no-program";

/** Makes sure of the cluster, the token and the namespace, since a wrong one would look like an empty cluster. */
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
    return { access, filters: await withNamespaces(pkg, options, context, blindSpots(access).length === 0) };
  });
}

function blindSpots({ kind }: Access): Remark[] {
  if (kind === "anonymous") return [{ reason: "there is no token, so only what anyone may read is listed" }];
  if (kind !== "limited") return [];
  return [{ reason: "the token is not a management token, so whatever its policies hide is missing" }];
}

/** Gives nothing for a stack that cannot be read. One whose secrets cannot be opened still shows most names. */
async function resourcesOf(stack: string | undefined, host: Host): Promise<StackResource[] | undefined> {
  if (!stack) return [];
  try {
    return await stackResources(stack, host).catch(() => stackResources(stack, host, { keepSecretsClosed: true }));
  } catch (error) {
    host.err(`warning: stack ${stack} could not be read, so what it manages is listed too: ${messageOf(error)}\n`);
    return undefined;
  }
}
