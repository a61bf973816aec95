import type { Importable } from "../object.ts";

/** The inputs that the program gets for an instance, and what the summary says of it. */
export interface Outcome extends Pick<Importable, "inputs" | "whollySecret" | "unreadMaps"> {
  /** The fields in which the cluster differs from the state. */
  differences: string[];
  warnings: string[];
}
