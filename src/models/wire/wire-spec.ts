import { z } from "zod";
import { digest } from "../../contracts/digest.js";
import { isObject, type Json, type JsonObject } from "../../contracts/json.js";
import type { ToolSpec } from "../../contracts/message.js";
import { remembered } from "../../packets/remembered.js";
import { restore } from "./restore.js";
import { strictSchema } from "./strict-schema.js";
import { recordValues, type Variant, variantsOf } from "./variants.js";

/** A tool or an output as it is sent: under a name and a schema that strict mode takes. */
export interface WireSpec {
  declaredName: string;
  definition: { name: string; description?: string; parameters: JsonObject };
  /** The keys that are understood at the top, whether or not the model is shown them. */
  keys: string[];
  /** The declared value goes under the one key `input`. */
  isWrapped: boolean;
  /** Turns what a model sent back into the shape that was declared. */
  restore(sent: Json): Json;
}

export interface Output<T> {
  name: string;
  description: string;
  /** An object schema. */
  schema: z.ZodType<T>;
  /** A slimmer object schema that the model is shown instead. Its answer is still read by `schema`. */
  offered?: z.ZodType;
}

export const outputSpec = remembered(({ name, description, schema, offered }: Output<unknown>): WireSpec => {
  const specOf = (shape: z.ZodType) => {
    // The model writes what zod will read, so defaults and transforms are seen from their input side.
    const parameters = z.toJSONSchema(shape, { io: "input", unrepresentable: "any" });
    return toolSpec({ name, description, parameters: { ...parameters } });
  };
  return { ...specOf(schema), ...(offered && { definition: specOf(offered).definition }) };
});

export const toolSpec = remembered(({ name, description, parameters }: ToolSpec): WireSpec => {
  const root = parameters as JsonObject;
  const [only = {}, ...others] = variantsOf(root, root);
  // Strict mode wants named keys at the top, so a union or a record goes under one.
  const isWrapped = others.length > 0 || !hasNamedKeys(only);
  const object = isWrapped ? { properties: { input: root }, required: ["input"] } : only;
  const unwrap = (sent: Json) =>
    isWrapped && isObject(sent) && Object.keys(sent).join() === "input" ? (sent.input ?? null) : sent;
  return {
    declaredName: name,
    definition: {
      name: wireName(name),
      ...(description && { description }),
      parameters: strictSchema(object, root),
    },
    keys: Object.keys(object.properties ?? {}),
    isWrapped,
    restore: (sent) => restore(unwrap(sent), root, root),
  };
});

/** OpenAI refuses a name such as `orders.get`, and Gemini `3d_view`. The digest keeps the rewritten ones apart. */
export function wireName(name: string): string {
  if (/^[A-Za-z_][\w-]{0,63}$/.test(name)) return name;
  return `${name.replace(/[^\w-]|^(?=[\d-])/g, "_").slice(0, 57)}_${digest(name).slice(0, 6)}`;
}

function hasNamedKeys(variant: Variant): boolean {
  const { type = "object", properties = {}, additionalProperties } = variant;
  if (type !== "object" || recordValues(variant)) return false;
  return Object.keys(properties).length > 0 || !additionalProperties;
}
