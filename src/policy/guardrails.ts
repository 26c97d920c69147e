import * as z from "zod";

export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = `unknown key; the keys here are ${Object.keys(shape).join(", ")}`;
  return z.strictObject(shape, { error: ({ code }) => (code === "unrecognized_keys" ? known : undefined) });
}

function list<Item extends z.ZodType>(item: Item, description: string): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  const items = z.array(item, { error: "expected a list, with a dash before each item" });
  // An alias of a list, used as an item, adds that list's items.
  return z
    .preprocess((value) => (Array.isArray(value) ? value.flat() : value), items)
    .optional()
    .describe(description);
}

const pattern = z.string({ error: "expected a pattern in quotes" });
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable");
const amount = z.number().positive().max(1e9).optional();
const count = z.int().positive().max(1e9).optional();

export const guardrailsSchema = section({
  version: z.literal(["1.0", "1", 1], { error: 'this release reads version "1.0"' }).optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  extends: z.literal("default").optional().describe("Adds this file's lists to those of the default policy."),
  filesystem: section({
    allow: list(pattern, "Paths that may be read and written."),
    deny: list(pattern, "Paths that are refused, and hidden from every program."),
    readonly: list(pattern, "Paths that may be read and never changed."),
  }).optional(),
  commands: section({
    allow: list(pattern, "Commands that may run, as program:arguments."),
    deny: list(pattern, "Commands that never run."),
    require_confirmation: list(pattern, "Allowed commands that need approval."),
  }).optional(),
  network: section({
    allow: list(pattern, "Destinations that may be reached, as host:port."),
    deny: list(pattern, "Destinations and requests that are refused."),
    require_confirmation: list(pattern, "Allowed destinations and requests that need approval."),
    publish: list(z.union([z.string(), z.int()]), "Ports that may be published on the host's loopback."),
    unlisted: z.enum(["deny", "ask"]).optional().describe("What happens to a destination that no list names."),
  }).optional(),
  tools: section({
    allow: list(pattern, "Tools that may be called besides gvagent's own, by name."),
    deny: list(pattern, "Tools that are refused."),
    require_confirmation: list(pattern, "Allowed tools that need approval."),
  }).optional(),
  environment: list(variable, "Variables of the host that the sandbox gets as they are."),
  credentials: list(
    section({ env: variable, hosts: z.array(pattern).min(1) }),
    "Variables of the host that the sandbox gets as placeholders, and the hosts that get the real value.",
  ),
  limits: section({
    max_file_size_mb: amount,
    max_command_duration_s: z.number().positive().max(2_000_000).optional(),
    max_concurrent_tools: count,
    max_tool_calls_per_turn: count,
    max_memory_mb: z.number().min(128).max(1e9).optional(),
    max_processes: z.int().min(32).max(4_000_000).optional(),
    max_tmp_mb: amount,
    cpus: z.number().min(0.01).max(1e4).optional(),
  }).optional(),
});

export type Guardrails = z.output<typeof guardrailsSchema>;
