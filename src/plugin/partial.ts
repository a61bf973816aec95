/** The state of a partly made object. It travels in a trailer of the failed call, which has little room. */
import type { Fields } from "../model/field.ts";
import { type Bag, mapValues } from "../model/value.ts";
import { partialFailure, partialState } from "./protocol/methods.ts";
import { closeState, type OpenState } from "./state/record.ts";

export interface PartialState extends OpenState {
  id: string;
  fields: Fields;
}

/**
 * The `grpc-status-details-bin` trailer, without as many of the largest outputs as it takes to fit in `room` bytes.
 * The record always stays, since it says where the object is and which inputs stand in for outputs.
 * The engine shows the `reasons` of such a failure, and not the status's own message.
 */
export function partialTrailer(code: number, message: string, partial: PartialState, room: number): Buffer {
  const { createIndexes, replaced } = partial.record;
  const droppable: Bag = { ...partial.outputs, id: undefined, [INDEXES]: [createIndexes, replaced].flat().join(" ") };
  const sizes = mapValues(droppable, (value, key) => partialState.encode({ outputs: { [key]: value } }).length);
  const candidates = Object.entries(sizes).sort(([, a], [, b]) => a - b);
  const dropped: string[] = [];
  while (true) {
    const omitted = dropped.filter((key) => key !== INDEXES);
    const outputs = closeState(partial.fields, {
      outputs: mapValues(partial.outputs, (value, key) => (omitted.includes(key) ? undefined : value)),
      record: {
        ...partial.record,
        ...(dropped.includes(INDEXES) && { createIndexes: undefined, replaced: undefined }),
        omitted,
      },
    });
    const shown = omitted.filter((key) => !partial.fields[key]?.traits.internal);
    const reasons = shown.length > 0 ? [message, incomplete(shown)] : [message];
    const type = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed";
    const trailer = partialFailure.encode({ code, detail: { type, value: { id: partial.id, outputs, reasons } } });
    const [largest] = candidates.pop() ?? [];
    if (trailer.length <= room || largest === undefined) return trailer;
    dropped.push(largest);
  }
}

/** The record's lists of create indexes, which are long for a resource of many keys. */
const INDEXES = "create indexes";

const incomplete = (keys: string[]) =>
  `The object is in the state, but a failure has no room for its ${keys.join(" and ")}. Run \`pulumi up\` again to complete it.`;
