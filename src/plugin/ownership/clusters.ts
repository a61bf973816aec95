/** What one run has learned of the cluster that its provider leads to. */
import type { Cluster, Places } from "../../model/cluster.ts";
import type { Where } from "./claims.ts";

type Answer = NonNullable<Where["cluster"]>;

export class Clusters {
  /** Why this run may create nothing: one of its resources was made on another cluster. */
  refusal: Error | undefined;
  /** A call that can do without the cluster has failed to reach it, so the next ones do not wait for it. */
  isUnreachable = false;
  readonly #answers = new Map<string, Answer>();
  readonly #questions = new Map<string, Promise<Answer>>();
  readonly #recognised = new Set<string>();

  known(region: string | undefined): Answer | undefined {
    return this.#answers.get(region ?? "");
  }

  /** Each region is asked once. A failure is never kept, and calls share a request only if they may wait alike. */
  async ask<C>(places: Places<C>, client: C, wanted: string | undefined, isBrief: boolean): Promise<Answer> {
    const key = `${wanted} ${isBrief}`;
    const asked = this.#questions.get(key);
    if (asked) return asked;
    const question = (async () => {
      const regions = await places.regions(client);
      // A cluster that was rebuilt may have other regions.
      const region = regions.length === 1 ? regions[0] : regions.find((name) => name === wanted);
      const answer = this.known(region) ?? { ...(await places.cluster(client, region)), region, regions };
      for (const name of [wanted, region]) this.#answers.set(name ?? "", answer);
      return answer;
    })();
    this.#questions.set(key, question);
    return question.finally(() => this.#questions.delete(key));
  }

  /** Notes that an object has proved the live cluster to be this recorded one. */
  recognise(recorded: Cluster): void {
    for (const mark of evidenceIn(recorded)) this.#recognised.add(mark);
  }

  isRecognised(recorded: Cluster): boolean {
    return evidenceIn(recorded).some((mark) => this.#recognised.has(mark));
  }
}

const evidenceIn = ({ marks, servers }: Cluster) => (marks.length > 0 ? marks : servers);
