import type { Bag } from "../../model/value.ts";

/** What the engine sends about a resource. The bags carry their secret marks, and are empty when not sent. */
export interface ResourceRequest {
  urn: string;
  type: string;
  id?: string;
  news?: Bag;
  oldInputs?: Bag;
  oldOutputs?: Bag;
  ignoreChanges?: string[];
  timeout?: number;
  isPreview?: boolean;
  abandoned?: Promise<void>;
}
