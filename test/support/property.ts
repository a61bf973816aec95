import * as fc from "fast-check";

/** Checks a property on the same inputs in every run. */
export const holds = <T>(property: fc.IRawProperty<T>, numRuns = 300) => fc.assert(property, { seed: 4646, numRuns });
