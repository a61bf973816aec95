import { existsSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import type { Package } from "../../model/package.ts";
import { asBag } from "../../model/value.ts";
import { type Access, accessOf, products } from "../cluster.ts";
import { type Connection, type ConnectionOptions, connect, resolveConnection } from "../connection.ts";
import { readJson, readText } from "../files.ts";
import { asJson, EXIT, type Host, UsageError } from "../host.ts";
import { isSteppeVersion, type PackageName } from "../packages.ts";
import { findProject } from "../project.ts";
import { runPulumi } from "../pulumi.ts";
import { sdksOf } from "../sdks.ts";
import { Claims } from "./claims.ts";
import { Discovery } from "./discover.ts";
import { type Filters, withNamespaces } from "./listing.ts";
import { importEntries } from "./names.ts";
import { summary } from "./report.ts";
import { chooseTypes, type TypeOptions } from "./types.ts";

export interface ImportOptions extends ConnectionOptions, TypeOptions, Filters {
  out?: string;
  json?: boolean;
}

const PATIENCE_SECONDS = 15 * 60;

export async function importCluster(name: PackageName, options: ImportOptions, host: Host): Promise<number> {
  const out = options.out ?? `${name}-import.json`;
  const file = out === "-" ? undefined : resolve(host.cwd, out);
  refuseMisuse(name, options, file);
  const product = products[name];
  const { pkg } = product;
  const project = findProject(host.cwd);
  const [sdk] = project ? sdksOf(project, name) : [];
  const resources = chooseTypes(name, options, isSteppeVersion(name, sdk?.version ?? ""));

  const connection = await resolveConnection(pkg, options, host);
  for (const warning of connection.warnings) host.err(`warning: ${warning}\n`);
  const context = connect(pkg, connection, host, PATIENCE_SECONDS);
  host.err(`Reading ${pkg.displayName} at ${context().client.endpoint.address}\n`);
  const { client } = context();
  const access = await accessOf(product, connection, client);
  const managed = await managedBy(connection, pkg, host);
  const discovery = new Discovery({
    pkg,
    filters: await withNamespaces(pkg, options, context()),
    context,
    managed,
    ownToken: "accessor" in access ? access.accessor : undefined,
    progress: (type, count) => count > 0 && host.err(`${String(count).padStart(6)}  ${type}\n`),
  });
  await discovery.take(resources);

  const { skipped, warnings } = discovery;
  const unseen = [...blindSpots(access), ...discovery.unseen];
  const entries = importEntries(pkg, discovery.found);
  if (file) writeFileSync(file, asJson({ resources: entries }));
  else host.out(asJson({ resources: entries }));

  const hasKeys = options.keys || options.prefix || !resources.some(({ name }) => name.startsWith("Key"));
  const hints = hasKeys ? [] : ["No keys were taken. To add some, give --keys with their prefix."];
  const report = { file, resources: entries, skipped, unseen, warnings };
  if (options.json) host.out(asJson(report));
  else (file ? host.out : host.err)(summary(report, hints, file && out, connection.stack));
  return unseen.length > 0 ? EXIT.incomplete : EXIT.ok;
}

function refuseMisuse(name: PackageName, options: ImportOptions, file: string | undefined): void {
  const misplaced =
    name === "nomad" ? (options.keys && "--keys") || (options.partition && "--partition") : options.spec && "--spec";
  if (misplaced) throw new UsageError(`${misplaced} does not apply to ${name}.`);
  if (!file && options.json) throw new UsageError("--json and `--out -` cannot both have standard output.");
  if (options.keys?.some((prefix) => /^\/*$/.test(prefix))) {
    throw new UsageError("--keys needs a prefix, such as shop/. The whole store holds other programs' data too.");
  }
  const asksForKeys = options.type?.some((type) => /(^|\W)key/i.test(type));
  if (asksForKeys && !options.keys && !options.prefix) throw new UsageError("keys need a prefix: give --keys shop/.");
  if (file && existsSync(file) && readText(file) && !Array.isArray(asBag(readJson(file)).resources)) {
    throw new Error(`${file} exists and is not an import file, so it is left alone. Choose another with --out.`);
  }
}

const blindSpots = ({ kind }: Access) =>
  kind === "limited" || kind === "anonymous"
    ? [
        {
          reason: `${kind === "limited" ? "the token is not a management token" : "there is no token"}, so whatever its policies hide is missing`,
        },
      ]
    : [];

async function managedBy({ stack }: Connection, pkg: Package, host: Host): Promise<Claims> {
  if (!stack) return new Claims(pkg);
  try {
    return Claims.ofStack(pkg, JSON.parse(await runPulumi(["stack", "export", "--stack", stack], host)));
  } catch (error) {
    host.err(`warning: stack ${stack} could not be read, so what it manages is listed too: ${messageOf(error)}\n`);
    return new Claims(pkg);
  }
}
