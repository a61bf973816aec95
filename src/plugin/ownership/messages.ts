/** The messages that users read when a rule of ownership stops them. */
import type { Obstacle } from "../../model/ownership.ts";

export const refusalOf = ({ what, importId }: Obstacle): string =>
  [
    `the server already has ${what}, which this resource did not make.`,
    "  * If the resource was renamed, give it the option `aliases` with its old name.",
    "  * If it is being replaced by force, give it the option `deleteBeforeReplace`.",
    "  * To take it over and overwrite it, set `adopt`, on the resource or on the provider.",
    `  * To take it over as it is, use \`pulumi import\`, with the ID ${importId}`,
  ].join("\n");

export const adoptionOf = ({ what, changes = [] }: Obstacle): string =>
  `adopt is set, so this resource takes over ${what}${changes.length > 0 ? `, and overwrites ${changes.join(", ")}` : ""}.`;

export const recreationOf = (what: string) => ({
  fact: `the server's ${what} is not the one that this stack made: it was deleted and made again`,
  advice: "To manage it all the same, run `pulumi refresh`; to leave it alone, run `pulumi state delete`.",
});

export const FAILED_TAKER =
  "another resource of this stack was to take over what this one has, and failed. So nothing was removed. " +
  "If this resource was renamed, give the new one the option `aliases` with the old name.";

export const NOT_REPLACED =
  "its replacement needs the same name, so the old object would stay, with its data. " +
  "To destroy it and make a new one, give the resource the option `deleteBeforeReplace`.";

export const NOT_REFRESHED =
  "The server has parts that this resource does not declare. A refresh with --run-program leaves them alone, " +
  "since it cannot yet see which belong to other resources of the stack.";

export const otherClusterOf = (product: string, setting: string): string =>
  [
    `the provider's address leads to another cluster than the ${product} that holds it. Nothing was changed.`,
    "  * If that is a mistake, correct the provider's address.",
    `  * If the cluster was rebuilt or the stack is moving, set ${setting} for one update. The environment variable`,
    "    STEPPE_ACCEPT_NEW_CLUSTER=true does the same, and also reaches a refresh or a destroy.",
    "    Everything is then made anew here, and nothing is deleted on either cluster.",
  ].join("\n");
