import * as z from "zod";
import { programsSchema } from "../../policy/build.js";
import { guardrailsSchema } from "../../policy/guardrails.js";
import { scenariosSchema } from "../test/scenario-file.js";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** `readYaml` takes an empty section as an absent one. */
function allowEmpty({ type, properties = {}, required = [] }: JsonSchema): void {
  if (type !== "object") return;
  for (const [key, value] of Object.entries(properties)) {
    if (required.includes(key) || typeof value !== "object") continue;
    const { description, ...rest } = value;
    properties[key] = { ...(description && { description }), anyOf: [rest, { type: "null" }] };
  }
}

/** An alias of a list, used as an item of a guardrails list, adds that list's items. */
function allowAliases(list: JsonSchema): void {
  const { items } = list;
  if (typeof items === "object" && !Array.isArray(items) && !list.minItems)
    list.items = { anyOf: [items, { type: "array", items }] };
}

function fileSchema(title: string, schema: z.ZodType, adjust?: (node: JsonSchema) => void): JsonSchema {
  const generated = z.toJSONSchema(schema, { target: "draft-7", io: "input" });
  function visit(node: unknown): void {
    if (typeof node !== "object" || node === null) return;
    for (const child of Object.values(node)) visit(child);
    adjust?.(node as JsonSchema);
  }
  // A copy, in which no node is shared.
  const copy: JsonSchema = JSON.parse(JSON.stringify(generated));
  visit(copy);
  return { title, ...copy, patternProperties: { "^x-": { description: "A place for YAML anchors." } } };
}

/** The JSON Schemas of a policy's YAML files, for editors, by their names in policies/schemas. */
export function jsonSchemas(): Record<string, JsonSchema> {
  return {
    "guardrails.json": fileSchema("gvagent guardrails.yaml", guardrailsSchema, (node) => {
      if (node.type === "array") allowAliases(node);
      allowEmpty(node);
    }),
    "programs.json": fileSchema("gvagent programs.yaml", programsSchema, allowEmpty),
    "scenarios.json": fileSchema("gvagent *.test.yaml", scenariosSchema),
  };
}
