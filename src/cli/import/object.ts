/** An object of the cluster that is to be imported. */
import type { Listed } from "../../model/importing.ts";
import type { Resource } from "../../model/resource.ts";
import type { Bag } from "../../model/value.ts";

export interface Importable extends Listed {
  resource: Resource<unknown>;
  /** The inputs as `pulumi import` will record them, with their secret marks. */
  inputs: Bag;
  outputs: Bag;
  /** The texts that are secret as a whole, since nobody knows which part of them is the secret. */
  whollySecret?: string[] | undefined;
  /** The inputs that are secret maps, and that an import cannot read from the cluster. */
  unreadMaps?: string[];
  /** The object's address in Terraform. */
  address?: string;
  dependencies?: Dependency[];
}

/** The addresses of the instances of one block in Terraform. Their dependents share one set. */
export type Dependency = ReadonlySet<string>;
