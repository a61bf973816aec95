import type { RequestOptions } from "../../http/client.ts";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import type { NomadClient } from "../client/client.ts";
import type { Allocation, Deployment, Evaluation, Job, JobStub, LiveJob, Plan, Submission } from "./api.ts";

export interface Address {
  readonly id: string;
  readonly namespace: string;
  /** The provider's, or else the agent's, if left out. */
  readonly region?: string | undefined;
}

export const INDEX_CONFLICT = /Enforcing job modify index/;

/** Bounded, because a cluster whose schedulers are paused never finishes an evaluation. */
const SETTLE_MILLISECONDS = 5_000;
const USUAL_SETTLE_MILLISECONDS = 250;

/** The API calls about one job. */
export class JobHandle {
  readonly client: NomadClient;
  readonly address: Address;
  readonly #signal: AbortSignal | undefined;

  constructor(client: NomadClient, address: Address, signal?: AbortSignal) {
    this.client = client;
    this.address = address;
    this.#signal = signal;
  }

  /** The same job, with calls that have their own deadline instead of the operation's. */
  withTimeout(milliseconds: number): JobHandle {
    return new JobHandle(this.client, this.address, AbortSignal.timeout(milliseconds));
  }

  /** Sends a request to the job's namespace and region. */
  options(query: RequestOptions["query"] = {}) {
    const { namespace, region } = this.address;
    return { query: { namespace, region: region || this.client.connection.region, ...query }, signal: this.#signal };
  }

  url(resource = ""): string {
    // Nomad routes by how the decoded path ends, so the job "a/versions" would be read as the versions of "a".
    if (SUBRESOURCE.test(this.address.id))
      throw new Error(`Nomad's API cannot address a job named "${this.address.id}"`);
    return path`/v1/job/${this.address.id}` + (resource && `/${resource}`);
  }

  find(): Promise<LiveJob | undefined> {
    return this.client.find(this.url(), this.options());
  }

  async get(): Promise<LiveJob> {
    const job = await this.find();
    if (!job) throw new Error(`there is no job "${this.address.id}" in namespace "${this.address.namespace}"`);
    return job;
  }

  plan(request: { Job: Job; Diff: boolean; PolicyOverride: boolean }): Promise<Plan> {
    return this.client.post(this.url("plan"), request, this.options());
  }

  /** Registers on top of exactly the version given. Gives nothing if another write came first, or this one did twice. */
  register(request: { Job: Job; Submission?: Submission; PolicyOverride?: boolean }, over: LiveJob | undefined) {
    const body = { ...request, EnforceIndex: true, JobModifyIndex: over?.JobModifyIndex ?? 0 };
    return this.client.post<{ Warnings?: string }>("/v1/jobs", body, this.options()).catch(ignoring(INDEX_CONFLICT));
  }

  async stop(): Promise<void> {
    // A dead job outlives its namespace, and then cannot be written to.
    await this.client.delete(this.url(), this.options()).catch(ignoring(/nonexistent namespace/));
  }

  /** Stops the job and lets the scheduler take that in. */
  async stopAndSettle(): Promise<void> {
    await this.stop();
    const settles = (milliseconds: number) =>
      this.withTimeout(milliseconds)
        .evaluations()
        .then(Boolean, () => false);
    if ((await settles(USUAL_SETTLE_MILLISECONDS)) || (await hasNoScheduler(this.client))) return;
    await settles(SETTLE_MILLISECONDS);
  }

  /** A purge that overtakes one of the job's evaluations can crash the server, so those go first. */
  async purge(): Promise<void> {
    await this.stopAndSettle();
    await this.client.delete(this.url(), this.options({ purge: true }));
  }

  submission({ Version }: LiveJob): Promise<Submission | undefined> {
    return this.client.get<Submission>(this.url("submission"), this.options({ version: Version })).catch(ignoring(404));
  }

  /** The job's evaluations, once the scheduler has dealt with all that are due. */
  async evaluations(): Promise<Evaluation[]> {
    const watch = this.client.watch<Evaluation[] | null>(this.url("evaluations"), this.options());
    while (true) {
      const evaluations = (await watch.next()).value ?? [];
      if (!evaluations.some(isDue)) return evaluations;
    }
  }

  async allocations(): Promise<Allocation[]> {
    return (await this.client.get<Allocation[] | null>(this.url("allocations"), this.options())) ?? [];
  }

  /** The deployment of this very version. The job's latest may be that of a rollback. */
  async deploymentOf({ Version, CreateIndex }: LiveJob): Promise<Deployment | undefined> {
    const all = (await this.client.get<Deployment[] | null>(this.url("deployments"), this.options())) ?? [];
    return all
      .filter(({ JobVersion, JobCreateIndex }) => JobVersion === Version && JobCreateIndex === CreateIndex)
      .sort((a, b) => b.CreateIndex - a.CreateIndex)[0];
  }

  async children(): Promise<JobStub[]> {
    const { id } = this.address;
    const jobs = await this.client.list<JobStub>("/v1/jobs", this.options({ prefix: `${id}/` }));
    return jobs.filter(({ ParentID }) => ParentID === id);
  }
}

/** Whether the agent is the only server, and runs no scheduler. A client agent or a lesser token cannot tell. */
async function hasNoScheduler(client: NomadClient): Promise<boolean> {
  const [workers, gossip] = await Promise.all([
    client.get<{ num_schedulers: number }>("/v1/agent/schedulers/config"),
    client.get<{ Members: unknown[] }>("/v1/agent/members"),
  ]).catch(() => []);
  return workers?.num_schedulers === 0 && gossip?.Members.length === 1;
}

const SUBRESOURCE =
  /\/(actions?|allocations|deployments?|dispatch(\/payload)?|evaluate|evaluations|periodic\/force|plan|revert|scale|services|stable|submission|summary|tag|versions)$/;

const isDue = ({ Status, Wait, WaitUntil = "0001" }: Evaluation) =>
  Status === "pending" && !Wait && WaitUntil.startsWith("0001");
