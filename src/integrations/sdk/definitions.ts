import * as z from "zod/mini";
import { TOOLS } from "../../tools/tools.js";

/** A tool as a model is told of it. */
export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: { type: "object"; [keyword: string]: unknown };
}

export function toolDefinitions(): ToolDefinition[] {
  return TOOLS.map(({ name, description, schema }) => {
    const { $schema: _, ...keywords } = z.toJSONSchema(schema, { io: "input" });
    return { name, description, inputSchema: { ...keywords, type: "object" } };
  });
}
