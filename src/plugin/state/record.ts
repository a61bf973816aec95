/** What the state keeps beside a resource's own outputs. It is one output, which the CLI hides. */
import type { Cluster, Place } from "../../model/cluster.ts";
import type { Fields } from "../../model/field.ts";
import { asBag, type Bag, isZero, mapValues } from "../../model/value.ts";
import { reveal } from "../secrets.ts";

export const RECORD = "__steppe";
export const FORMAT = 3;

export interface StateRecord {
  /** Where every call goes. */
  place?: Place;
  /** The cluster, when the object was last written or read. */
  cluster?: Cluster;
  /** The ID of the provider that made or imported the resource. */
  stack?: string;
  /** Tells a resource from the one that it replaces, which can have the same URN, ID and inputs. */
  generation?: string;
  createIndexes?: string[];
  /** The create indexes of the objects that it replaced. A failed run leaves those in the stack, to be deleted later. */
  replaced?: string[];
  /** The resource's last create or update failed halfway. The engine forgets that at the next refresh. */
  isUnfinished?: boolean;
  /** The outputs that a failed write had no room for. The saved inputs stand in for them. */
  omitted?: string[];
}

/** A state as handlers see it: its outputs have the resource's `internal` ones among them. */
export interface OpenState {
  outputs: Bag;
  record: StateRecord;
}

export const wordsIn = (text: unknown) => (typeof text === "string" ? text.split(" ").filter(Boolean) : undefined);

const text = (value: unknown) => (typeof value === "string" ? value : undefined);

export const generationIn = (outputs: Bag | undefined) => text(asBag(outputs?.[RECORD]).generation);

/** Unpacks outputs of the current format. */
export function openState({ [RECORD]: stored, ...outputs }: Bag): OpenState {
  const { internal, ...marked } = asBag(stored);
  const { place, cluster, stack, generation, createIndexes, replaced, isUnfinished, omitted } = reveal(marked);
  const { id, marks, servers, index } = asBag(cluster);
  for (const [key, value] of Object.entries(asBag(internal))) outputs[`__${key}`] = value;
  return {
    outputs,
    record: {
      place: isZero(place) ? undefined : asBag(place),
      cluster: isZero(cluster)
        ? undefined
        : { id: text(id), marks: wordsIn(marks) ?? [], servers: wordsIn(servers) ?? [], index: Number(index ?? 0) },
      stack: text(stack),
      generation: text(generation),
      createIndexes: wordsIn(createIndexes),
      replaced: wordsIn(replaced),
      isUnfinished: Boolean(isUnfinished),
      omitted: wordsIn(omitted),
    },
  };
}

/** Undoes `openState`. Lists are joined into texts, which cost the engine far less. */
export function closeState(fields: Fields, { outputs, record }: OpenState): Bag {
  const [shown, internal]: [Bag, Bag] = [{}, {}];
  for (const [key, value] of Object.entries(outputs)) {
    if (fields[key]?.traits.internal) internal[key.slice(2)] = value;
    else shown[key] = value;
  }
  const joined = (bag: object) =>
    mapValues({ ...bag }, (value) => (isZero(value) ? undefined : Array.isArray(value) ? value.join(" ") : value));
  const { id, marks, servers, index } = record.cluster ?? {};
  const cluster = joined({ id, marks, servers, index });
  const createIndexes = record.createIndexes?.join(" ");
  return { ...shown, [RECORD]: { ...joined({ format: FORMAT, ...record, cluster, internal }), createIndexes } };
}
