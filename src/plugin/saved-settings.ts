/** A refresh or a destroy configures each provider from the stack's state, unless it has `--run-program`. */
import { causeOfType, Refusal, Unreachable } from "../model/errors.ts";
import { Failure } from "./errors.ts";

/** The settings that say who is asking. A token's file is read again in each run. */
const CREDENTIALS = ["secretId", "token", "authJwt", "authLoginAws", "httpAuth", "headers"];

/** Adds advice where a changed setting may be why the server refused or was unreachable. `saved` names the settings. */
export function withAdviceOnSavedSettings(saved: string[], error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  const isDenied = [401, 403].includes(causeOfType(Refusal, error)?.status ?? 0);
  const isCause = (key: string) =>
    isDenied ? CREDENTIALS.includes(key) : /^(address|scheme|ca|cert|key|tls)/.test(key);
  const suspects = isDenied || causeOfType(Unreachable, error) ? saved.filter(isCause) : [];
  if (suspects.length === 0) return error;
  const advice =
    `Pulumi took the provider's ${suspects.join(" and ")} from the stack's state, not from its configuration. ` +
    "If that has changed since the last update, run the command again with --run-program.";
  return new Failure(`${error.message}\n${advice}`, error.partial, error.cause, error.reason);
}
