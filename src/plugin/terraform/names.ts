/** The Terraform providers' names. They are the Pulumi ones in snake case, but for those that a package lists. */
import type { Package } from "../../model/package.ts";
import { singular } from "../../model/schema.ts";
import { own } from "../../model/value.ts";

export const snakeCase = (name: string) => name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

/** `nomad_acl_policy`, for both `AclPolicy` and `getAclPolicy`. */
export const memberName = ({ name, terraformNames }: Package, member: string): string =>
  `${name}_${own(terraformNames.irregular, member) ?? snakeCase(member.replace(/^get/, ""))}`;

/** `owners` holds the resource or function, then each property on the way to this one. */
export function attributeName(pkg: Package, owners: string[], key: string, isList: boolean): string {
  const names = pkg.terraformNames;
  const spellings = [key, ...owners.map((owner) => `${owner}.${key}`)];
  const isSingular = isList && spellings.some((spelling) => names.singular.includes(spelling));
  return own(names.irregular, key) ?? snakeCase(isSingular ? singular(key) : key);
}
