/** Which nodes a job, group, task or device may and should use. */
import * as f from "../../../../model/fields.ts";
import type { Bag } from "../../../../model/value.ts";
import { block } from "../block.ts";

const COMPARISONS = ["=", "==", "is", "!=", "not", ">", ">=", "<", "<=", "regexp", "version", "semver"] as const;
const SET_TESTS = ["set_contains", "set_contains_all", "set_contains_any"] as const;

const comparison = {
  attribute: f.string("The property of the node to look at, such as `${attr.kernel.name}`.").api("LTarget"),
  value: f.string("What the attribute is compared with.").api("RTarget"),
};

/** The API has neither a default operator nor the short forms. */
function spellOut({ DistinctHosts, DistinctProperty, ...body }: Bag): Bag {
  if (DistinctHosts !== undefined) return { ...body, Operand: "distinct_hosts", RTarget: `${DistinctHosts}` };
  if (DistinctProperty) return { ...body, Operand: "distinct_property", LTarget: DistinctProperty };
  return { ...body, Operand: body.Operand || "=" };
}

const constraint = block(
  "Constraint",
  "A condition that a node must meet.",
  {
    ...comparison,
    operator: f
      .enumeration("How the attribute is tested.", [
        ...COMPARISONS,
        ...SET_TESTS,
        "is_set",
        "is_not_set",
        "distinct_hosts",
        "distinct_property",
      ])
      .assumed("=")
      .api("Operand"),
    distinctHosts: f.boolean("Short for the operator `distinct_hosts`: no two allocations share a node.").keepsZero(),
    distinctProperty: f.string(
      "Short for the operator `distinct_property` on this attribute: at most `value` allocations, or one, share each of its values.",
    ),
  },
  { write: spellOut },
).validate(({ operator, distinctHosts, distinctProperty }) =>
  [operator, distinctHosts !== undefined, distinctProperty].filter(Boolean).length > 1
    ? "takes only one of operator, distinctHosts and distinctProperty"
    : undefined,
);

const affinity = block(
  "Affinity",
  "A preference for or against some nodes.",
  {
    ...comparison,
    operator: f
      .enumeration("How the attribute is tested.", [...COMPARISONS, ...SET_TESTS])
      .assumed("=")
      .api("Operand"),
    weight: f.integer("How strongly a match attracts (up to 100) or repels (down to -100).").assumed(50),
  },
  { write: spellOut },
);

const target = block("SpreadTarget", "The share of allocations for one value of an attribute.", {
  name: f.string("The attribute's value.").required().api("Value"),
  percent: f.integer("The share, from 0 to 100."),
});

const spread = block("Spread", "A wish to distribute allocations over the values of a node attribute.", {
  attribute: f.string("The property of the node to spread over, such as `${node.datacenter}`.").required(),
  weight: f.integer("How much this counts against other spreads and affinities, up to 100.").assumed(50),
  targets: f.list("The wanted shares. Without any, they are even.", target).api("SpreadTarget"),
});

export const placement = {
  constraints: f.list("Conditions that must all hold where it is placed.", constraint),
  affinities: f.list("Preferences for where it is placed.", affinity),
};

export const spreads = f.list("How allocations should be distributed over nodes.", spread);
