import type { Context } from "./context.ts";
import type { Draft, Fields, Values } from "./field.ts";
import * as f from "./fields.ts";

/** A function. Its result also holds its inputs and an `id`; outputs that it leaves out are zero values. */
export interface FunctionDefinition<C, I extends Fields, O extends Fields> {
  name: string;
  description: string;
  deprecated?: string;
  /** The bridged provider lacks this function, so a program that uses it needs Steppe. */
  addition?: true;
  /** The first server release that has it: `1.17`, or `Enterprise 1.17`. */
  since?: string;
  example: Draft<Values<NoInfer<I>>>;
  inputs: I;
  outputs: O;
  /** If this returns nothing, the result is empty, without even the inputs. */
  call(inputs: Values<I>, context: Context<C>): Promise<(Values<O> & Partial<Values<I>> & { id?: string }) | undefined>;
}

/** A function as the plugin sees it, with its field types erased. */
export type ProviderFunction<C> = FunctionDefinition<C, Fields, Fields>;

/** Gives one package's `defineFunction`, which infers the handler's types from the fields. */
export const functionsOf =
  <C>() =>
  <I extends Fields, O extends Fields>(definition: FunctionDefinition<C, I, O>): ProviderFunction<C> =>
    // The plugin checks values against these same fields before the handler sees them.
    definition as unknown as ProviderFunction<C>;

const id = f.string("An identifier of this result.");

/** The outputs that a function always gives. */
export const resultFields = <C>({ inputs, outputs }: ProviderFunction<C>): Fields =>
  "id" in inputs ? outputs : { id, ...outputs };
