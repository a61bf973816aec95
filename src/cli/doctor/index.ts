import { messageOf } from "../../model/errors.ts";
import { products } from "../cluster.ts";
import { type ConnectionOptions, resolveConnection } from "../connection.ts";
import { asJson, EXIT, type Host, UsageError } from "../host.ts";
import { type PackageName, packageNames } from "../packages.ts";
import { findProject, type Project } from "../project.ts";
import { runPulumi } from "../pulumi.ts";
import { providersOf } from "../sdks.ts";
import { checkClone } from "./clone.ts";
import { checkCluster } from "./cluster.ts";
import { type Finding, failed, ok, warning } from "./finding.ts";
import { checkPlugin } from "./plugin.ts";

export interface DoctorOptions extends ConnectionOptions {
  json?: boolean;
}

export async function doctor(only: PackageName | undefined, options: DoctorOptions, host: Host): Promise<number> {
  if (!only && (options.address || options.token || options.set)) {
    throw new UsageError("say which cluster the settings are for: `steppe doctor nomad` or `steppe doctor consul`.");
  }
  const [project, names] = [findProject(host.cwd), only ? [only] : packageNames];
  const used = only ? [only] : project ? providersOf(project) : [];
  const section = async (subject: string, findings: Promise<Finding[]>) =>
    (await findings).map((finding) => ({ subject, ...finding }));
  const sections = await Promise.all([
    section("pulumi", checkPulumi(project, used, host)),
    ...names.map((name) => section(name, checkPackage(name, used.includes(name), !only, project, options, host))),
  ]);

  const checks = sections.flat();
  const isWell = checks.every(({ status }) => status !== "failed");
  const render = (findings: typeof checks) =>
    `${host.style("bold", findings[0]?.subject ?? "")}\n${findings.map((each) => line(each, host)).join("")}`;
  host.out(options.json ? asJson({ ok: isWell, checks }) : sections.map(render).join("\n"));
  return isWell ? EXIT.ok : EXIT.failed;
}

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

function line({ status, check, detail, fix }: Finding, { style }: Host): string {
  const advice = fix ? `${" ".repeat(21)}Fix: ${fix}\n` : "";
  return `  ${style(COLOURS[status], status.padEnd(9))}${check.padEnd(10)}${detail}\n${advice}`;
}

async function checkPulumi(project: Project | undefined, used: PackageName[], host: Host): Promise<Finding[]> {
  const cli = await runPulumi(["version"], host).then(
    (version) => ok("CLI", version),
    (error) => warning("CLI", messageOf(error), "Install Pulumi and put it on PATH."),
  );
  const where = `there is no Pulumi.yaml in ${host.cwd} or above it`;
  if (!project) return [cli, warning("project", where, "Run this in a Pulumi project.")];
  return [cli, ok("project", project.file), ...(used.length > 0 ? await checkClone(project, used, host) : [])];
}

/** A package that the user did not name, and that nothing uses, never fails the command. */
async function checkPackage(
  name: PackageName,
  isUsed: boolean,
  isOptional: boolean,
  project: Project | undefined,
  options: DoctorOptions,
  host: Host,
): Promise<Finding[]> {
  const product = products[name];
  const found = await checkPlugin(name, project, host);
  const plugin: Finding = isUsed || found.status === "ok" ? found : { ...found, status: "warning" };
  try {
    const connection = await resolveConnection(product.pkg, options, host);
    if (isOptional && !connection.originOf("address")) {
      const variable = product.pkg.settings.address?.traits.env?.at(-1);
      const fix = `If you use ${product.pkg.displayName}, set ${name}:address or ${variable}.`;
      return [plugin, warning("address", "none is set", fix)];
    }
    const secrets = "Log in to the stack's backend, and set PULUMI_CONFIG_PASSPHRASE if it has one.";
    const warnings = connection.warnings.map((detail) => warning("settings", detail, secrets));
    return [plugin, ...warnings, ...(await checkCluster(product, connection, host))];
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return [plugin, failed("settings", messageOf(error), "Correct that with `pulumi config`.")];
  }
}
