/** Inputs just past each limit, with the refusal that they are to get. */
import type { Bag } from "../../src/model/value.ts";
import type { Product } from "./catalogue.ts";

const huge = () => "x".repeat(16 * 2 ** 20 + 1);
const nestedText = (depth: number) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`;
const paths = (count: number, start = "k") => Array.from({ length: count }, (_, index) => `${start}${index}`);
const keys = (count: number) => Object.fromEntries(paths(count).map((path) => [path, ""]));
const listed = (count: number) => paths(count, "l").map((path) => ({ path, value: "" }));
const entry = (configJson: string) => ({ kind: "proxy-defaults", name: "global", configJson });

const [LARGE, DEEP, MANY] = ["limit of 16 MiB", "more than 100 levels deep", "limit of 200,000"];

export const OVERSIZED: [what: string, product: Product, type: string, inputs: () => Bag, refusal: string][] = [
  ["a large jobspec", "nomad", "Job", () => ({ jobspec: huge() }), LARGE],
  ["a deep HCL jobspec", "nomad", "Job", () => ({ jobspec: `a = ${"[".repeat(1e6)}` }), DEEP],
  ["a deep JSON jobspec", "nomad", "Job", () => ({ jobspec: nestedText(1e6), json: true }), DEEP],
  ["deep triggers", "nomad", "JobDispatch", () => ({ jobId: "a", triggers: JSON.parse(nestedText(101)) }), DEEP],
  ["large items", "nomad", "Variable", () => ({ path: "a", itemsWo: huge(), itemsWoVersion: 1 }), LARGE],
  ["a large config entry", "consul", "ConfigEntry", () => entry(huge()), LARGE],
  ["a deep config entry", "consul", "ConfigEntry", () => entry(nestedText(1e6)), DEEP],
  ["many subkeys", "consul", "KeyPrefix", () => ({ pathPrefix: "a/", subkeys: keys(200_001) }), MANY],
  [
    "many keys in two properties",
    "consul",
    "KeyPrefix",
    () => ({ pathPrefix: "a/", subkeys: keys(200_000), subkeyCollection: listed(1) }),
    MANY,
  ],
];
