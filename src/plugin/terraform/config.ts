/** The providers' `terraformConfig` method, which hands their settings to a Terraform module. */
import type { Field, Fields } from "../../model/field.ts";
import type { Package } from "../../model/package.ts";
import { isPublic } from "../../model/schema.ts";
import { asBag, asList, type Bag, mapValues } from "../../model/value.ts";
import { reveal, Secret } from "../secrets.ts";
import type { Session } from "../session.ts";
import { attributeName } from "./names.ts";

export function terraformConfig({ pkg, connection }: Session): Bag {
  // Terraform would refuse the settings that only Steppe has.
  const known = mapValues(pkg.settings, (field) => (field.traits.addition ? undefined : field));
  const config = block(pkg, ["Provider"], known, reveal(connection.settings));
  return { result: mapValues(config, (value) => new Secret(value)) };
}

function block(pkg: Package, owners: string[], fields: Fields, values: Bag): Bag {
  const given = Object.entries(fields).filter(([key, field]) => isPublic(field) && values[key] !== undefined);
  return Object.fromEntries(
    given.map(([key, field]) => [
      attributeName(pkg, owners, key, field.traits.shape.kind === "list"),
      attribute(pkg, [...owners, key], field, values[key]),
    ]),
  );
}

/** An object is a block, and Terraform gives blocks as a list even where it allows only one. */
function attribute(pkg: Package, owners: string[], field: Field, value: unknown): unknown {
  const { shape } = field.traits;
  if (shape.kind === "object") return [block(pkg, owners, shape.fields, asBag(value))];
  return shape.kind === "list" ? asList(value).flatMap((item) => attribute(pkg, owners, shape.item, item)) : value;
}
