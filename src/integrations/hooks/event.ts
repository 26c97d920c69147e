import { isAbsolute } from "node:path";
import * as z from "zod/mini";

const MAX_BYTES = 64 * 2 ** 20;

const name = z.string().check(z.minLength(1));

const schema = z.object({
  session_id: name,
  cwd: z.string().check(z.refine(isAbsolute)),
  transcript_path: z.nullish(z.string()),
  tool_name: name,
  tool_input: z.record(z.string(), z.unknown()),
  mcp_context: z.optional(z.object({ server_name: name, tool_name: name })),
});

/** What a client says of a call that it is about to make. */
export type HookEvent = z.output<typeof schema>;

export async function readAll(stream: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error("the call is larger than the limit of 64 MiB");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export function parseEvent(text: string): HookEvent {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the input, which may hold a secret.
    throw new Error("its input is not JSON");
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const fields = result.error.issues.map(({ path }) => path.join(".") || "object");
  throw new Error(`its input has no valid ${fields.join(", ")}`);
}
