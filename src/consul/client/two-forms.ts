/** Settings that a program gives either as JSON, in `configJson`, or as a flat map, in `config`. */
import type { Change } from "../../model/diff.ts";
import { canonicalJson, parseJson } from "../../model/json.ts";
import { asBag, type Bag, isZero, mapValues } from "../../model/value.ts";

interface Forms {
  configJson?: string;
  config?: Record<string, string>;
}

export const checkForms = ({ config, configJson }: Forms) => [
  isZero(config) === !configJson && "give exactly one of configJson and config",
];

export const fromEitherForm = ({ config, configJson }: Forms): Bag =>
  asBag(configJson ? parseJson(configJson) : config);

/** `config` is empty where it cannot hold the settings. */
export function inBothForms(settings: Bag) {
  const isFlat = Object.values(settings).every((value) => typeof value !== "object");
  return { configJson: canonicalJson(settings), config: isFlat ? mapValues(settings, String) : {} };
}

/** The outputs hold both forms, but only the form that the program uses is compared. */
export const diffGivenForm = ({ configJson }: Forms, _old: unknown, { changes }: { changes: Change[] }) => ({
  changes: changes.filter(({ path }) => path[0] !== (configJson ? "config" : "configJson")),
});
