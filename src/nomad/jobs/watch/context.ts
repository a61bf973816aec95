import type { Operation } from "../../../model/context.ts";
import type { NomadClient } from "../../client/client.ts";

/** What watching needs of a call. The URN names the stack, whose configuration may name a Consul. */
export type WatchContext = Operation & { readonly client: NomadClient; readonly urn: string };
