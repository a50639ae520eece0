import { Validator } from "@langchain/core/utils/json_schema";
import { z } from "zod";
import { messageOf } from "./errors.js";
import { isObject, type Json, JsonObject } from "./json.js";

/** The JSON Schema of an object, in which MCP servers and OpenAPI describe arguments. */
export type JsonSchema = { [keyword: string]: unknown };

/** With any of these, an object may have keys that its `properties` do not name. */
const OPENING = "additionalProperties patternProperties allOf anyOf oneOf if dependentSchemas".split(" ");

/** The keywords that text fails where it stands for another kind of value, which `conform` can mend. */
const OF_KIND = ["type", "enum", "const"];

/** References within references are shown this deep. What lies below is still validated. */
const REFERENCE_DEPTH = 4;

export function isJsonSchema(schema: unknown): schema is JsonObject {
  return JsonObject.safeParse(schema).data?.type === "object";
}

/**
 * A zod object that validates by a JSON Schema, and describes itself by it to models and forms. Zod's own
 * `fromJSONSchema` refuses conditions and most references, which other people's schemas do hold.
 */
export function fromJsonSchema(schema: JsonObject): z.ZodType<JsonObject> {
  const { $schema, $id, id, $defs, definitions, ...body } = schema;
  const { properties, required, ...rest } = writtenOut(body, schema, []) as z.core.JSONSchema.JSONSchema;
  const keys = new Set([...Object.keys(properties ?? {}), ...(required ?? [])]);
  const shape = Object.fromEntries(
    [...keys].map((key) => {
      const field = z.unknown().meta({ ...Object(properties?.[key]) });
      return [key, required?.includes(key) ? field : field.optional()];
    }),
  );
  // An unnamed key is dropped, as by any z.object, unless the schema itself says what becomes of it.
  const isOpen = !properties || OPENING.some((keyword) => keyword in rest);
  // The validator writes on the schema that it is given.
  const validator = new Validator(structuredClone(schema));
  return (isOpen ? z.looseObject(shape) : z.object(shape))
    .check(({ value, issues }) => void issues.push(...issuesIn(value, validator)))
    .meta(rest) as z.ZodType<JsonObject>;
}

/** Puts each reference's target in its place, since the schema may be sent as a part of another. */
function writtenOut(node: Json, root: JsonObject, followed: readonly string[]): Json {
  if (Array.isArray(node)) return node.map((each) => writtenOut(each, root, followed));
  if (!isObject(node)) return node;
  const { $ref, ...beside } = node;
  if (typeof $ref !== "string") {
    return Object.fromEntries(
      Object.entries(node).map(([key, each]) => [key, writtenOut(each, root, followed)]),
    );
  }
  const isShown = $ref.startsWith("#/") && !followed.includes($ref) && followed.length < REFERENCE_DEPTH;
  const target = isShown && pathOf($ref).reduce((parent, key) => Object(parent)[key], root);
  return writtenOut({ ...target, ...beside }, root, [...followed, $ref]);
}

function issuesIn(input: unknown, validator: Validator): z.core.$ZodRawIssue[] {
  try {
    const { errors } = validator.validate(input);
    // A fault is reported again by each schema around the one that found it.
    const innermost = errors.filter(({ keywordLocation }, at) => {
      const next = errors[at + 1];
      return next?.keyword !== "false" && !next?.keywordLocation.startsWith(`${keywordLocation}/`);
    });
    return innermost.map(({ keyword, instanceLocation, error }) => ({
      ...(OF_KIND.includes(keyword) ? { code: "invalid_value", values: [] } : { code: "custom" }),
      path: pathOf(instanceLocation),
      message: keyword === "false" ? "it is not allowed" : error.replace(/\.$/, ""),
      input,
    }));
  } catch (error) {
    return [{ code: "custom", message: `its JSON Schema cannot be applied: ${messageOf(error)}`, input }];
  }
}

/** The keys in a JSON pointer such as `#/edits/0`. */
function pathOf(pointer: string): string[] {
  const [, ...keys] = pointer.split("/");
  return keys.map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"));
}
