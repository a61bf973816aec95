/** What the writers of Go and Java share: both spell out the schema's type of every value. */
import { packages } from "../../../src/cli/packages.ts";
import { packageSchema } from "../../../src/model/schema.ts";

const schemas = Object.values(packages).map((pkg) => packageSchema(pkg));

/** The object or enum type that a property refers to, with its name. */
export function namedType({ $ref = "" }) {
  const token = $ref.replace("#/types/", "");
  const type = schemas.map(({ types }) => types[token]).find(Boolean);
  return type && { ...type, name: token.split(":").at(-1) };
}
