/** Reads and compares objects as `pulumi import` and the preview after it will. */
import pLimit from "p-limit";
import { check } from "../../model/check.ts";
import type { Change } from "../../model/diff.ts";
import type { Resource } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";
import { diffResource } from "../../plugin/resource/diff.ts";
import type { ReadResult } from "../../plugin/resource/read.ts";
import { reveal } from "../../plugin/secrets.ts";
import type { Provider } from "../provider.ts";
import type { Importable } from "./object.ts";

const CALLS_AT_ONCE = 16;

export class Reader {
  readonly provider: Provider;

  constructor(provider: Provider) {
    this.provider = provider;
  }

  /** Does the work for each item, some at a time, and stops at the first failure. */
  async each<T, U>(items: T[], work: (item: T) => Promise<U>): Promise<U[]> {
    const limit = pLimit(CALLS_AT_ONCE);
    return limit.map(items, work).finally(limit.clearQueue);
  }

  /** Gives nothing for an object that is gone. */
  async read(
    resource: Resource<unknown>,
    importId: string,
  ): Promise<(ReadResult & { warnings: string[] }) | undefined> {
    const [read, warnings] = await this.provider.import(resource.name, importId);
    return read && { ...read, warnings: [...warnings, ...check(resource.inputs, reveal(read.inputs)).problems] };
  }

  /** The request by which the engine would ask about these inputs, once the object is imported. */
  request({ resource, inputs, outputs }: Importable, news: Bag) {
    const [urn, id] = [this.provider.newUrn(resource.name), String(reveal(outputs.id))];
    return { urn, type: "", id, news, oldInputs: inputs, oldOutputs: outputs, isPreview: true };
  }

  /** What a program with these inputs would change. */
  async changes(object: Importable, news: Bag): Promise<Change[]> {
    return (await diffResource(this.provider.session, this.request(object, reveal(news)))).changes;
  }
}
