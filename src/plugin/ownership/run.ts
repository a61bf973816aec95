import { type Bag, isZero } from "../../model/value.ts";
import type { ResourceRequest } from "../resource/request.ts";
import { SharedReads } from "../shared-reads.ts";
import { Claims } from "./claims.ts";
import type { ClaimsFile } from "./claims-file.ts";
import { Clusters } from "./clusters.ts";

/** What the engine has told of the provider that a process serves. */
export interface Origin {
  /** The state has this ID before any create, and no other stack has the same. */
  providerId?: string;
  /** The settings came from a running program, so a refresh goes in the order of its dependencies. */
  hasProgram?: boolean;
}

/** What the calls of one configured provider share. */
export class Run {
  readonly providerId: string;
  readonly hasProgram: boolean;
  readonly acceptsNewCluster: boolean;
  readonly claims: Claims;
  readonly reads: SharedReads;
  readonly clusters = new Clusters();
  /** By type and region, the Raft index of the last object that this run made. Anything above it is newer than the run. */
  readonly lastMade = new Map<string, number>();
  /** By URN, the state that a create would replace. The engine shows it to Check or Diff, and never to Create. */
  readonly predecessors = new Map<string, ResourceRequest>();

  constructor(file: ClaimsFile | undefined, settings: Bag, { providerId = "", hasProgram = false }: Origin) {
    this.providerId = providerId;
    this.hasProgram = hasProgram;
    this.acceptsNewCluster = settings.acceptNewCluster === true;
    this.claims = new Claims(file);
    this.reads = new SharedReads(this.claims);
    this.noteProvider(providerId);
  }

  /** Older engines send the old outputs only to Diff. With `--replace`, neither Check nor Diff gets them. */
  notePredecessor({ urn, type, oldInputs, oldOutputs, id = String(oldOutputs?.id ?? "") }: ResourceRequest): void {
    if (!isZero(oldOutputs)) this.predecessors.set(urn, { urn, type, id, oldInputs, oldOutputs });
  }

  /** A stack gets another provider with each version of an SDK, so it is known by all that its state names. */
  noteProvider(id: string | undefined): void {
    if (id !== undefined) this.claims.note(`provider ${id}`);
  }

  hasProvider(id: string): boolean {
    return this.claims.isNoted(`provider ${id}`);
  }
}
