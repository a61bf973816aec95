/** Data that Nomad passes on without knowing its shape, such as a driver's `config`. */
import * as f from "../../../model/fields.ts";
import { type Bag, isBag, mapValues } from "../../../model/value.ts";

export const freeForm = (description: string) =>
  f
    .map(`${description} Keys are spelt as in HCL. A nested block is an object, and a repeated one a list.`, f.any())
    .convert<Bag>({ toApi: wrapBlocks, fromApi: unwrapBlocks });

/** HCL makes a list of every block, even a lone one, and that is what drivers and plugins expect. */
function wrapBlocks(body: Bag): Bag {
  return mapValues(body, (value) => {
    if (isBag(value)) return [wrapBlocks(value)];
    return Array.isArray(value) ? value.map((item) => (isBag(item) ? wrapBlocks(item) : item)) : (value ?? undefined);
  });
}

function unwrapBlocks(body: Bag): Bag {
  return mapValues(body, (value) => {
    if (!Array.isArray(value)) return value;
    const items = value.map((item) => (isBag(item) ? unwrapBlocks(item) : item));
    return items.length === 1 && isBag(items[0]) ? items[0] : items;
  });
}
