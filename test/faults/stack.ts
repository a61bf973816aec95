/** Many scenarios side by side, as the resources of one stack. */

import { expect } from "vitest";
import { tokenOf } from "../../src/model/package.ts";
import { Managed } from "../support/driver/resource.ts";
import type { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { known, type Scenario } from "../support/lifecycle.ts";
import type { Entry } from "./catalogue.ts";

export class Member extends Managed {
  readonly name: string;
  readonly scenario: Scenario;

  constructor(provider: Provider, scenario: Scenario, name: string, resourceName = name) {
    super(provider, tokenOf(provider, scenario.type), resourceName);
    this.name = name;
    this.scenario = scenario;
  }

  /** A scenario with fewer rows than others stays at its last. */
  row(step: number) {
    return this.scenario.rows[Math.min(step, this.scenario.rows.length - 1)];
  }

  /** The server has what the row asks for, and the state says so. */
  async expectAgreement(step: number): Promise<void> {
    const { inputs, stored } = this.row(step);
    const message = `${this.name} at step ${step}`;
    await eventually(async () => expect(await this.scenario.stored(known(this)), message).toMatchObject(stored));
    expect((await this.preview(inputs)).changes, message).toEqual({});
    expect(await this.refresh(), message).toEqual([]);
  }
}

export async function prepareStack(provider: Provider, entries: Entry[], prefix: string): Promise<Member[]> {
  const prepare = async ({ name, prepare }: Entry) => {
    const named = `${prefix}-${name}`;
    return new Member(provider, await prepare(named), named);
  };
  return Promise.all(entries.map(prepare));
}

export const stepsOf = (stack: Member[]): number[] => [
  ...Array(Math.max(...stack.map(({ scenario }) => scenario.rows.length))).keys(),
];

/** Runs an operation on all members at once, to its end, and gives the failures. */
export async function failuresOf(stack: Member[], operation: (member: Member) => Promise<unknown>) {
  const failures = new Map<Member, string>();
  await Promise.all(stack.map((member) => operation(member).catch((error) => failures.set(member, error.message))));
  return failures;
}

export async function expectNoFailure(stack: Member[], operation: (member: Member) => Promise<unknown>) {
  const failures = await failuresOf(stack, operation);
  const lines = [...failures].map(([{ name }, message]) => `${name}: ${message}`);
  expect(lines, lines.join("\n")).toEqual([]);
}
