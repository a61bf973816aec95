/** Whether tasks get secrets that are not in their job. Nothing can mask those in a task's output. */
import { asBag, asList, type Bag, isZero } from "../../../model/value.ts";
import type { Group } from "../api.ts";

/** The template functions that read nothing secret. Any other, even a future one, is taken to. */
const HARMLESS =
  /^(if|else|end|range|with|and|or|not|eq|ne|len|index|print[fl]?n?|env|(nomadS|s)ervices?|to(Upper|Lower))$/;

/** The tasks of a group share a directory, so one may print what another fetched. */
export const fetchesSecrets = (group: Group | undefined): boolean =>
  (group?.Tasks ?? []).some((task) => {
    const { Env, File } = asBag(task.Identity);
    const sources = [Env, File, task.Identities, task.Vault, task.Consul, task.Secrets, task.VolumeMounts, task.Kind];
    return !sources.every(isZero) || asList(task.Templates).map(asBag).some(readsSecrets);
  });

function readsSecrets({ SourcePath, EmbeddedTmpl, LeftDelim, RightDelim }: Bag): boolean {
  const [, ...actions] = String(EmbeddedTmpl).split(String(LeftDelim || "{{"));
  const namesIn = (action: string) => {
    const [code = ""] = action.replace(/"(\\.|[^"\\])*"|`[^`]*`/g, "").split(String(RightDelim || "}}"));
    return code.match(/(?<![\w.$])[a-z]\w*/gi) ?? [];
  };
  return Boolean(SourcePath) || actions.flatMap(namesIn).some((name) => !HARMLESS.test(name));
}
