/** Translates between a resource's attributes in Terraform's state and its inputs. */
import type { Field, Fields } from "../../../model/field.ts";
import { normalize } from "../../../model/normalize.ts";
import type { Package } from "../../../model/package.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import type { Resource } from "../../../model/resource.ts";
import { asBag, asList, type Bag, isBag, mapValues, own, setOwn } from "../../../model/value.ts";
import type { SecretPlaces } from "../../../plugin/import/id.ts";
import { attributeName } from "../../../plugin/terraform/names.ts";

/** A field, with the names that Terraform has for it and for those inside it. */
interface Attribute {
  name: string;
  field: Field;
  inside?: Attributes;
}
type Attributes = Record<string, Attribute>;

function attributesOf(pkg: Package, owners: string[], fields: Fields): Attributes {
  return mapValues(fields, (field, key) => {
    const { shape, legacy } = field.traits;
    if (legacy) return undefined;
    const inner = shape.kind === "list" ? shape.item.traits.shape : shape;
    const inside = inner.kind === "object" ? attributesOf(pkg, [...owners, key], inner.fields) : undefined;
    return { name: attributeName(pkg, owners, key, shape.kind === "list"), field, inside };
  });
}

export class Translation {
  readonly resource: Resource<unknown>;
  readonly #attributes: Attributes;

  constructor(pkg: Package, resource: Resource<unknown>) {
    this.resource = resource;
    // Some of Steppe's inputs, such as a job's namespace, are only computed attributes in Terraform.
    const inputs = mapValues(resource.inputs, (field) =>
      field.traits.whenGiven && field.traits.addition ? undefined : field,
    );
    this.#attributes = attributesOf(pkg, [resource.name], inputs);
  }

  inputs(attributes: Bag): Bag {
    return normalize(this.resource.inputs, inputsIn(this.#attributes, attributes));
  }

  /** The places of the sensitive values, apart from those that are secret anyway. */
  places(sensitive: unknown[][]): SecretPlaces {
    const places: SecretPlaces = {};
    for (const path of sensitive) addPlace(places, placeOf(this.#attributes, path));
    return places;
  }

  /** A path among the inputs, in Terraform's words. */
  spelled(path: Path): string {
    let attributes: Attributes | undefined = this.#attributes;
    return formatPath(
      path.map((step) => {
        if (typeof step === "number") return step;
        const attribute: Attribute | undefined = attributes && own(attributes, step);
        attributes = attribute?.inside;
        return attribute?.name ?? step;
      }),
    );
  }
}

function inputsIn(attributes: Attributes, values: Bag): Bag {
  return mapValues(attributes, ({ name, field, inside }) => {
    const value = own(values, name) ?? undefined;
    if (!inside || value === undefined) return value;
    // The older of Terraform's two SDKs gives a block as a list, even where it allows only one.
    const blocks = (isBag(value) ? [value] : asList(value)).map((block) => inputsIn(inside, asBag(block)));
    return field.traits.shape.kind === "list" ? blocks : blocks[0];
  });
}

/** The properties and map keys on the way to a value. There are none if it is no input. */
function placeOf(attributes: Attributes, [step, ...rest]: unknown[]): string[] {
  const [key, attribute] = Object.entries(attributes).find(([, { name }]) => name === step) ?? [];
  if (!key || !attribute || attribute.field.traits.secret) return [];
  const steps = rest.filter((one) => typeof one === "string");
  if (steps.length === 0 || !attribute.inside)
    return attribute.field.traits.shape.kind === "map" ? [key, ...steps] : [key];
  const inner = placeOf(attribute.inside, steps);
  return inner.length > 0 ? [key, ...inner] : [];
}

function addPlace(places: SecretPlaces, [step, ...rest]: string[]): void {
  if (step === undefined) return;
  const inner = rest.length === 0 || (own(places, step) ?? {});
  setOwn(places, step, inner);
  if (inner !== true) addPlace(inner, rest);
}
