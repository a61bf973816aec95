import { join } from "node:path";
import { programDirectory } from "../../project.ts";
import { assertReplaceable, replaceDirectory, type Writer } from "./writer.ts";

/** Each SDK is one small file, with the plugin's version and address. Pulumi finds it by itself. */
export const writeForYaml: Writer = ({ project, sdks }) => {
  const placeOf = (name: string) => join(programDirectory(project), "sdks", name);
  for (const { name } of sdks) assertReplaceable(placeOf(name), name);
  for (const { name, sources } of sdks) replaceDirectory(placeOf(name), sources);
  return () => {};
};
