import { Argument, Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { messageOf } from "../model/errors.ts";
import { doctor } from "./doctor/index.ts";
import { EXIT, type Host, UsageError } from "./host.ts";
import { importCluster } from "./import/index.ts";
import { packageNames, packages } from "./packages.ts";
import { status } from "./status/index.ts";
import { use } from "./use/index.ts";

const EXIT_CODES = `
Exit codes:
  0  success
  1  the command or one of doctor's checks failed, or status could not look
  2  the command line is wrong
  3  import wrote its files, but could not see everything or store its secrets
  4  status found drift, or a job that is not healthy`;

const IMPORT_EXAMPLES = `
Examples:
  steppe import nomad --namespace shop --type Job,Variable
  steppe import consul --keys shop/ --exclude-type AclToken
  tofu state pull | steppe import nomad --from -`;

/** Runs one command line, and gives its exit code. */
export async function run(args: string[], host: Host): Promise<number> {
  let code: number = EXIT.ok;
  try {
    await program(host, (result) => {
      code = result;
    }).parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    host.err(`error: ${messageOf(error)}\n`);
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

const provider = (form: string, description: string) => new Argument(form, description).choices(packageNames);
const repeated = (value: string, earlier: string[] = []) => [...earlier, value];
const commaSeparated = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value.split(/[\s,]+/).filter(Boolean),
];

function program(host: Host, finish: (code: number) => void): Command {
  const plugins = packageNames.map((name) => `${name} ${packages[name].version}`).join(", ");
  const steppe = new Command("steppe")
    .description("Native Pulumi providers for Nomad and Consul.")
    .version(`${manifest.version} (${plugins})`)
    .configureOutput({ writeOut: host.out, writeErr: host.err })
    .showHelpAfterError("Add --help for usage.")
    .addHelpText("after", EXIT_CODES)
    .exitOverride();

  steppe
    .command("use")
    .summary("point this Pulumi project at Steppe, or back")
    .description("Point this Pulumi project at Steppe: write launchers to commit, and name them in Pulumi.yaml.")
    .addArgument(provider("[providers...]", "switch these (default: those that the project uses)"))
    .option("--sdk", "also move the project to Steppe's SDKs, for typed jobs and the other additions")
    .option("--undo", "take Steppe out of Pulumi.yaml again")
    .option("--json", "print the result as JSON")
    .action(async (names, options) => finish(await use(names, options, host)));

  const importing = steppe
    .command("import")
    .summary("write the import file and the program for a running cluster")
    .description(
      "Find what is on a cluster, and write the file that `pulumi import --file` takes. In a TypeScript or Python project, write the program too, and put its secrets into the stack's configuration. It only reads the cluster.",
    )
    .addArgument(provider("<provider>", "the kind of cluster"))
    .option("--from <file>", "take what this Terraform or OpenTofu state manages, or - for standard input")
    .option("--provider-alias <name>", "with --from: take the objects of this configuration of the provider")
    .option("-o, --out <file>", "where to write, or - for standard output (default: <provider>-import.json)")
    .option("--no-program", "write only the import file, and leave the stack's configuration alone")
    .option("-t, --type <types>", "take only these types, such as Job,Variable", commaSeparated)
    .option("--exclude-type <types>", "leave out these types", commaSeparated)
    .option("-n, --namespace <name>", "take only this namespace and what is in it")
    .option("-p, --prefix <text>", "take only the names, paths and keys (with --from: addresses) that start with this")
    .option("--prefer <types>", "use these types for the objects that they fit, such as KeyPrefix", commaSeparated)
    .option("--keys <prefix>", "Consul: add the keys under this prefix (repeatable)", repeated)
    .option("--partition <name>", "Consul Enterprise: look in this admin partition")
    .option("--spec", "Nomad: give jobs as a typed spec instead of jobspec text")
    .addHelpText("after", IMPORT_EXAMPLES);
  connecting(importing).action(async (name, options) => finish(await importCluster(name, options, host)));

  connecting(steppe.command("doctor"))
    .summary("check the plugins and the connection to each cluster")
    .description("Check which plugin Pulumi would load, and the connection to each cluster.")
    .addArgument(provider("[provider]", "check only this one"))
    .action(async (name, options) => finish(await doctor(name, options, host)));

  steppe
    .command("status")
    .summary("say whether a stack is as declared, and its jobs are up")
    .description(
      "Compare a stack's state with its clusters, and show each job's health. It runs no program, and writes nothing.",
    )
    .option("-s, --stack <name>", "the stack (default: the selected one)")
    .option("--json", "print the result as JSON")
    .addOption(new Option("--markdown", "print the result as Markdown, for a CI summary").conflicts("json"))
    .action(async (options) => finish(await status(options, host)));

  return steppe;
}

const connecting = (command: Command): Command =>
  command
    .option("--json", "print the result as JSON")
    .optionsGroup("Connection (by default from the selected stack, then from NOMAD_* or CONSUL_*):")
    .option("-s, --stack <name>", "take the provider's settings from this stack")
    .option("--address <url>", "the agent's HTTP API")
    .option("--token <secret>", "the ACL token (other users can see a command line, so prefer the environment)")
    .option("--set <key=value>", "any provider setting, such as caFile, region or datacenter (repeatable)", repeated);
