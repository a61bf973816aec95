import type { RequestOptions } from "../../http/client.ts";
import { sleep } from "../../http/concurrency.ts";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import type { NomadClient } from "../client/client.ts";
import type {
  Allocation,
  Deployment,
  Evaluation,
  Job,
  JobStub,
  LiveJob,
  Plan,
  ScalingEvent,
  Submission,
} from "./api.ts";

export interface Address {
  readonly id: string;
  readonly namespace: string;
  /** The default is the client's region. */
  readonly region?: string | undefined;
}

export const INDEX_CONFLICT = /Enforcing job modify index/;

/** Nomad writes a job's gateways into Consul, which checks them against entries that the same update may be writing. */
const WAITING_FOR_CONSUL = {
  refusal: /does not match defined listener protocol|uses inconsistent protocols|does not permit advanced routing/,
  seconds: 20,
  advice:
    "A Consul config entry, such as the service defaults that set the protocol, is missing or in the way. If this " +
    "program manages it, give the job dependsOn: waiting cannot help under --parallel 1.",
};

/** The wait is bounded, because a cluster whose schedulers are paused never finishes an evaluation. */
const EVALUATION_MILLISECONDS = 5_000;
const USUAL_EVALUATION_MILLISECONDS = 250;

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
    return { query: { namespace, region: region || this.client.region, ...query }, signal: this.#signal };
  }

  url(resource = ""): string {
    // Nomad 1.11.3 routes by how the decoded path ends, so the job "a/versions" would be read as the versions of "a".
    if (SUBRESOURCE.test(this.address.id))
      throw new Error(`Nomad's API cannot address a job named "${this.address.id}"`);
    return path`/v1/job/${this.address.id}` + (resource && `/${resource}`);
  }

  find(): Promise<LiveJob | undefined> {
    return this.client.find<LiveJob>(this.url(), this.options());
  }

  async get(): Promise<LiveJob> {
    const job = await this.find();
    if (!job) throw new Error(`there is no job "${this.address.id}" in namespace "${this.address.namespace}"`);
    return job;
  }

  plan(request: { Job: Job; Diff: boolean; PolicyOverride: boolean }): Promise<Plan> {
    return this.client.post<Plan>(this.url("plan"), request, this.options());
  }

  /** Registers on top of exactly this version. Returns nothing if another write, or a repeat, came first. */
  register(
    request: { Job: Job; Submission?: Submission; PolicyOverride?: boolean },
    over: Pick<LiveJob, "JobModifyIndex"> | undefined,
  ) {
    const body = { ...request, EnforceIndex: true, JobModifyIndex: over?.JobModifyIndex ?? 0 };
    return this.client
      .post<{ Warnings?: string }>("/v1/jobs", body, { ...this.options(), retryWhile: WAITING_FOR_CONSUL })
      .catch(ignoring(INDEX_CONFLICT));
  }

  /** Scales exactly the version given, or only records an event if the request has no `Count`. */
  scale(request: object, { JobModifyIndex }: LiveJob): Promise<{ Index: number }> {
    return this.client.post<{ Index: number }>(
      this.url("scale"),
      { ...request, EnforceIndex: true, JobModifyIndex },
      this.options(),
    );
  }

  async scalingEvents(): Promise<ScalingEvent[]> {
    type Status = { TaskGroups?: Record<string, { Events?: ScalingEvent[] | null }> | null };
    const status = await this.client.find<Status>(this.url("scale"), this.options());
    return Object.values(status?.TaskGroups ?? {}).flatMap(({ Events }) => Events ?? []);
  }

  async stop(): Promise<void> {
    // A dead job outlives its namespace, and then cannot be written to.
    await this.client.delete(this.url(), this.options()).catch(ignoring(/nonexistent namespace/));
  }

  /** Waits until the scheduler has processed the last write. */
  async waitForEvaluations(): Promise<void> {
    const endWithin = (milliseconds: number) =>
      this.withTimeout(milliseconds)
        .evaluations()
        .then(Boolean, () => false);
    if ((await endWithin(USUAL_EVALUATION_MILLISECONDS)) || (await hasNoScheduler(this.client))) return;
    await endWithin(EVALUATION_MILLISECONDS);
  }

  /** A purge that overtakes one of the job's evaluations can crash Nomad 1.11.3, so it waits for them. */
  async purge(): Promise<void> {
    await this.stop();
    await this.waitForEvaluations();
    await this.client.delete(this.url(), this.options({ purge: true }));
  }

  /** The versions that Nomad still has. */
  async versions(): Promise<LiveJob[]> {
    return (await this.client.find<{ Versions: LiveJob[] }>(this.url("versions"), this.options()))?.Versions ?? [];
  }

  submission({ Version }: { Version: number }): Promise<Submission | undefined> {
    return this.client
      .find<Submission>(this.url("submission"), this.options({ version: Version }))
      .catch(ignoring(/invalid URL escape/));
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

  /** The allocations that run and are meant to, with their ports. The job's own list has no ports. */
  runningAllocations(): Promise<Allocation[]> {
    // A filter understands Go's escapes, except the escape of a quote.
    const id = Buffer.from(this.address.id).toString("hex").replace(/../g, "\\x$&");
    const filter = `JobID == "${id}" and ClientStatus == running and DesiredStatus == run`;
    return this.client.list("/v1/allocations", this.options({ filter, resources: true, task_states: false }));
  }

  /** Gives what is at a URL now, whenever it changes, and at least this often, for rules that depend on time. */
  async *watch<T>(url: string, everyMilliseconds: number, operation: AbortSignal): AsyncGenerator<T, never> {
    const done = new AbortController();
    const signal = AbortSignal.any([operation, done.signal]);
    const changes = this.client.watch<T>(url, { ...this.options(), signal });
    let { value } = await changes.next();
    try {
      for (let next = changes.next(); ; ) {
        next.catch(() => undefined);
        yield value;
        const change = await Promise.race([next, sleep(everyMilliseconds, signal)]);
        if (change) [value, next] = [change.value, changes.next()];
      }
    } finally {
      done.abort();
    }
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

/** Whether the agent is the only server, and runs no scheduler. A client agent or a weaker token cannot tell. */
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
