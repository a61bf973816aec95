/** The state of a partly made object. It travels in a trailer of the failed call, which has little room. */
import { type Bag, mapValues } from "../model/value.ts";
import { partialFailure, partialState } from "./protocol/methods.ts";

export interface PartialState {
  id: string;
  outputs: Bag;
  /** Whether the saved input of this name can stand in for the output: it says nothing that was not written. */
  isInInputs(key: string): boolean;
}

/** The output that names the outputs which were left out, and are to be taken from the saved inputs. */
export const IN_INPUTS = "__inInputs";

/**
 * The `grpc-status-details-bin` trailer, without as many of the largest outputs as it takes to fit in `room` bytes.
 * The engine shows the `reasons` of such a failure, and not the status's own message.
 */
export function partialTrailer(code: number, message: string, partial: PartialState, room: number): Buffer {
  const sizes = mapValues(partial.outputs, (value, key) => partialState.encode({ outputs: { [key]: value } }).length);
  const candidates = Object.entries(sizes).sort(([, a], [, b]) => a - b);
  const omitted: string[] = [];
  while (true) {
    const standIns = omitted.filter(partial.isInInputs);
    const outputs = {
      ...mapValues(partial.outputs, (value, key) => (omitted.includes(key) ? undefined : value)),
      [IN_INPUTS]: standIns.length > 0 ? standIns : undefined,
    };
    const reasons = omitted.length > 0 ? [message, incomplete(omitted)] : [message];
    const type = "type.googleapis.com/pulumirpc.ErrorResourceInitFailed";
    const trailer = partialFailure.encode({ code, detail: { type, value: { id: partial.id, outputs, reasons } } });
    const [largest] = candidates.pop() ?? [];
    if (trailer.length <= room || largest === undefined) return trailer;
    omitted.push(largest);
  }
}

const incomplete = (keys: string[]) =>
  `The object is in the state, but a failure has no room for its ${keys.join(" and ")}. Run \`pulumi up\` again to complete it.`;
