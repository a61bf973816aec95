/** How a workload proves who it is, and reaches Vault, Consul and secrets. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { freeForm } from "../free-form.ts";
import { duration, label, named } from "../kinds.ts";

export const identity = block("Identity", "A workload identity: a signed token that names the workload.", {
  name: f.string("Tells it from the others. Without a name, it is a task's identity for Nomad itself."),
  aud: f.stringList("The audiences that it is meant for.").api("Audience").keepsZero(),
  env: f.boolean("Put the token into the task's environment."),
  file: f.boolean("Write the token to the task's secrets directory."),
  filepath: f.string("Another place for that file, relative to the task's directory.").since("1.9"),
  ttl: duration("How long each token is valid. Without it, for ever."),
  changeMode: f.enumeration("What happens to the task when the token is renewed.", ["noop", "restart", "signal"]),
  changeSignal: f.string("The signal for the mode `signal`."),
  extraClaims: f.stringList("Optional claims of the namespace to add to the token.").since("2.0.3"),
  serviceName: f.string("The Consul service that it stands for. Nomad sets this for a service's identity."),
});

export const vault = block(
  "Vault",
  "Gives tasks a Vault token. The innermost block applies, as a whole.",
  {
    role: f.string("The role to log in with."),
    cluster: f.string("Which Vault cluster to use. Any other needs Nomad Enterprise.").assumed("default"),
    namespace: f.string("The Vault namespace. Needs Nomad Enterprise."),
    env: f.boolean("Set `VAULT_TOKEN` in the task.").assumed(true),
    disableFile: f.boolean("Do not write the token to the secrets directory."),
    changeMode: f
      .enumeration("What happens to the task when it gets a new token.", ["noop", "restart", "signal"])
      .assumed("restart"),
    changeSignal: f.string("The signal for the mode `signal`.").assumed("SIGHUP"),
    allowTokenExpiration: f.boolean("Let the token run out rather than renew it."),
  },
  { write: (body) => ({ Env: true, ChangeMode: "restart", ...body }) },
).keepsZero();

export const consul = block("Consul", "Where in Consul services are registered and templates read.", {
  cluster: f.string("Which Consul cluster to use. Any other needs Nomad Enterprise.").assumed("default"),
  namespace: f.string("The Consul namespace. Needs Nomad Enterprise."),
  partition: f.string("The admin partition that the node's Consul agent must be in."),
}).keepsZero();

const secret = block("Secret", "A secret that is fetched before a task starts.", {
  name: label("The name in `${secret.<name>.<key>}`."),
  provider: f.string("`nomad`, `vault` or the name of a plugin.").required(),
  path: f.string("Where the provider keeps it.").required(),
  config: freeForm("Settings for the providers `nomad` and `vault`."),
  env: f.stringMap("Environment variables for a plugin."),
});

export const secrets = named("Secrets to fetch. A task also gets those of its group and job.", secret).since("1.11");
