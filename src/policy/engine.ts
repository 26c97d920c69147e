import * as library from "@open-policy-agent/opa-wasm";
import type { Effect } from "./decision.js";
import type { PolicyInput } from "./input.js";
import type { Section } from "./lower.js";

/** One element of `findings` in policies/guardrails. */
export interface Finding {
  effect: Exclude<Effect, "allow">;
  rule: string;
  pattern?: string;
  fact?: "commands" | "files" | "network" | "unknown";
  index?: number;
  /** Stands for the lack of an allow rule in this section. */
  default?: Section;
}

export type Engine = (input: PolicyInput) => Finding[];

// Its ES module has the synchronous loader only on a default export, which its types lack.
const opa = (library as unknown as { default: typeof library }).default;

const UTF8 = new TextEncoder();
const MAX_PAGES = 16_384;
const KEPT_BYTES = 64 * 2 ** 20;

/** The Rego reads neither a command's text nor its spans, and parsing them would be most of its work. */
export function essentials({
  tool,
  request,
  commands,
  files,
  network,
  unknown,
  session,
  sandboxed,
}: PolicyInput): object {
  return {
    tool,
    request: { content: request.content, port: request.port },
    commands: commands.map(({ program, subcommand, options, operands, open, path, harmless, shell, parent, feeds }) => {
      return { program, subcommand, options, operands, open, path, harmless, shell, parent, feeds };
    }),
    files: files.map(({ path, access, written, reserved, command }) => ({ path, access, written, reserved, command })),
    network,
    unknown: unknown.map(({ kind, enforced }) => ({ kind, enforced })),
    session: { workspace: session.workspace, home: session.home },
    sandboxed,
  };
}

function encode(value: object): ArrayBuffer {
  // JSON.stringify escapes a lone surrogate, which the module's parser refuses.
  const text = JSON.stringify(value);
  const mend = (found: string): string => (found === "\\\\" ? found : "\ufffd");
  return UTF8.encode(text.includes("\\ud") ? text.replace(/\\(?:\\|ud[89a-f]..)/g, mend) : text).buffer;
}

/** Evaluates the built-in Rego with one guardrails file as its data. */
export function createEngine(wasm: Uint8Array, data: object): Engine {
  const module = new WebAssembly.Module(wasm as Uint8Array<ArrayBuffer>);
  let instance: ReturnType<typeof opa.loadPolicySync> | undefined;

  return (input) => {
    const policy = instance ?? opa.loadPolicySync(module, { initial: 8, maximum: MAX_PAGES });
    if (!instance) policy.setData(encode(data));
    // A throw damages an instance, and its memory never shrinks.
    instance = undefined;
    const [{ result }] = policy.evaluate(encode(essentials(input)));
    if (policy.mem.buffer.byteLength < KEPT_BYTES) instance = policy;
    return result;
  };
}
