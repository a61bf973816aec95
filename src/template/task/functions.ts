/** The functions of a task's template, as of consul-template 0.41.4, which Nomad 1.11.3 has. */

const withArguments = (count: number | undefined, names: string) =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => [name, count] as const);

/** How many arguments each function takes, or `undefined` if that varies. */
export const TASK_FUNCTIONS: ReadonlyMap<string, number | undefined> = new Map([
  ...withArguments(0, "partitions scratch"),
  ...withArguments(
    1,
    `len not base64Decode base64Encode base64URLDecode base64URLEncode byKey byPort byTag env explode explodeMap file
     importedServices key keyExists ls md5sum mustEnv nomadVar nomadVarExists parseBool parseFloat parseInt parseJSON
     parseUint parseYAML safeLs safeTree secrets sha256Hex toJSON toJSONPretty toLower toTOML toTitle toUnescapedJSON
     toUnescapedJSONPretty toUpper toYAML tree trimSpace`,
  ),
  ...withArguments(
    2,
    `ge gt le lt ne add byMeta contains containsAll containsAny containsNone containsNotAll divide envOrDefault
     hmacSHA256Hex in indent join keyOrDefault maximum mergeMapWithOverride minimum modulo multiply regexMatch split
     subtract trim trimPrefix trimSuffix`,
  ),
  ...withArguments(3, "regexReplaceAll replaceAll splitToMap"),
  ...withArguments(
    undefined,
    `and call eq html index js or print printf println slice urlquery caLeaf caRoots connect datacenters
     executeTemplate exportedServices loop mergeMap node nodes nomadService nomadServices nomadVarList
     nomadVarListSafe peerings pkiCert plugin secret service services sockaddr spew_dump spew_printf spew_sdump
     spew_sprintf timestamp writeToFile`,
  ),
]);

/** consul-template has only those of sprig's functions that sprig calls repeatable. */
const NOT_REPEATABLE = new Set(["getHostByName"]);
const REPEATABLE_ELSEWHERE = ["duration", "mustDateModify", "must_date_modify", "randInt", "shuffle", "unixEpoch"];

/** The names of sprig's functions in a task's template. Sprig is large, so it is loaded on use. */
export async function sprigNames(): Promise<Set<string>> {
  const { sprig } = await import("../sprig/index.ts");
  const names = [...Object.keys(sprig).filter((name) => !NOT_REPEATABLE.has(name)), ...REPEATABLE_ELSEWHERE];
  return new Set(names.map((name) => `sprig_${name}`));
}
