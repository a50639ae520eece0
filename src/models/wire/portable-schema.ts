import { isObject, type Json, type JsonObject } from "../../contracts/json.js";
import { described, inWords, limits } from "./strict-leaf.js";
import { type Variant, variantsOf } from "./variants.js";

const KEPT = ["minimum", "maximum", "minItems", "maxItems"];
const IN_WORDS = ["exclusiveMinimum", "exclusiveMaximum", "multipleOf", "format", "pattern"];

/**
 * A schema in the subset of OpenAPI that Gemini takes, as Claude and the others do: one type for each value, no
 * references, and enums only of text. A key that may be null may also be left out. `restore` reads the answer.
 */
export function portableSchema(root: JsonObject): JsonObject {
  function union(schema: Json | undefined, within: string[]): JsonObject {
    const variants = variantsOf(schema, root);
    const forms = variants.filter(({ type }) => type !== "null");
    const { description } = isObject(schema) ? schema : {};
    const [first = { type: "string" }, ...others] = forms.map((each) =>
      described(form(each, within), each.description === description ? undefined : each.description),
    );
    const leading = forms.length < variants.length ? { ...first, nullable: true } : first;
    const whole = others.length > 0 ? { anyOf: [leading, ...others] } : leading;
    return described(whole, typeof description === "string" ? description : undefined);
  }

  function form(variant: Variant, within: string[]): JsonObject {
    const { type = "string", enum: values, properties = {}, required = [], items } = variant;
    if (type !== "object" && type !== "array") {
      if (type === "string" && values?.every(Boolean)) return { type, enum: values };
      return described({ type, ...limits(variant, KEPT) }, inWords(variant, ["enum", ...IN_WORDS]));
    }
    const identity = JSON.stringify([properties, items]);
    if (within.includes(identity)) {
      return { type: "string", description: `As JSON text, another ${type} like the one that holds this.` };
    }
    const inner = (schema: Json | undefined) => union(schema, [...within, identity]);
    if (type === "array") return { type, items: inner(items), ...limits(variant, KEPT) };
    const needed = required.filter((key) => !variantsOf(properties[key], root).some(isNull));
    return {
      type,
      properties: Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, inner(each)])),
      ...(needed.length > 0 && { required: needed }),
    };
  }
  return union(root, []);
}

const isNull = ({ type }: Variant) => type === "null";
