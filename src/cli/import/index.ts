import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { type Access, accessOf, products, refuseOtherProduct } from "../cluster.ts";
import { resolveConnection } from "../connection.ts";
import { asJson, EXIT, type Host } from "../host.ts";
import { isSteppeVersion, type PackageName } from "../packages.ts";
import { findProject } from "../project.ts";
import { Provider } from "../provider.ts";
import { sdksOf } from "../sdks.ts";
import { type StackResource, stackName, stackResources } from "../stack.ts";
import { Claims } from "./claims.ts";
import { Discovery, type Remark } from "./discover.ts";
import { withNamespaces } from "./listing.ts";
import { importEntries } from "./names.ts";
import { codeFile, summary } from "./report.ts";
import { chooseTypes } from "./types.ts";
import { hintsFor, type ImportOptions, refuseMisuse, refuseTarget } from "./usage.ts";

export async function importCluster(name: PackageName, options: ImportOptions, host: Host): Promise<number> {
  const out = options.out ?? `${name}-import.json`;
  const file = out === "-" ? undefined : resolve(host.cwd, out);
  const product = products[name];
  const { pkg } = product;
  const project = findProject(host.cwd);
  const [sdk] = project ? sdksOf(project, name) : [];
  const hasOurSdk = isSteppeVersion(name, sdk?.version ?? "");
  const resources = chooseTypes(name, options, hasOurSdk);
  const types = resources.map(({ name }) => name);
  refuseMisuse(name, options, types);
  if (file) refuseTarget(file);

  const connection = await resolveConnection(pkg, options, host);
  for (const warning of connection.warnings) host.err(`warning: ${warning}\n`);
  const provider = await Provider.start(pkg, connection.settings, host.env);
  const { access, filters } = await provider.run(`read ${pkg.displayName}`, async (context) => {
    const { client, mask } = context;
    host.err(mask(`Reading ${pkg.displayName} at ${client.endpoint.address}\n`));
    await refuseOtherProduct(product, client);
    const access = await accessOf(product, connection, client);
    return { access, filters: await withNamespaces(pkg, options, context, blindSpots(access).length === 0) };
  });
  const stack = project && stackName(project, options.stack, host);
  const inStack = await resourcesOf(stack, host);
  const discovery = new Discovery({
    provider,
    filters,
    managed: Claims.ofStack(pkg, inStack),
    ownToken: "accessor" in access ? access.accessor : undefined,
    progress: (type, count) => count > 0 && host.err(`${String(count).padStart(6)}  ${type}\n`),
  });
  await discovery.take(resources);

  const { found, skipped, warnings } = discovery;
  const unseen = [...blindSpots(access), ...discovery.unseen];
  const entries = importEntries(pkg, found, inStack);
  if (file) writeFileSync(file, asJson({ resources: entries }));
  else host.out(asJson({ resources: entries }));

  const report = { file, resources: entries, skipped, unseen, warnings };
  const hints = hintsFor(options, types, found, hasOurSdk);
  if (options.json) host.out(asJson(report));
  else if (!file) host.err(summary(report, hints));
  else host.out(summary(report, hints, { file: out, out: codeFile(project, host.cwd), stack }));
  return unseen.length > 0 ? EXIT.incomplete : EXIT.ok;
}

function blindSpots({ kind }: Access): Remark[] {
  if (kind === "anonymous") return [{ reason: "there is no token, so only what anyone may read is listed" }];
  if (kind !== "limited") return [];
  return [{ reason: "the token is not a management token, so whatever its policies hide is missing" }];
}

async function resourcesOf(stack: string | undefined, host: Host): Promise<StackResource[]> {
  try {
    return stack ? await stackResources(stack, host) : [];
  } catch (error) {
    host.err(`warning: stack ${stack} could not be read, so what it manages is listed too: ${messageOf(error)}\n`);
    return [];
  }
}
