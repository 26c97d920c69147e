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
const [FIRST_PAGES, MAX_PAGES] = [64, 32_000];
/** An input above this has an instance of its own, since memory never shrinks. */
const LARGE_BYTES = 64 * 1024;
/** About how much input one page of memory serves. */
const BYTES_A_PAGE = 256;

type Instance = ReturnType<typeof opa.loadPolicySync>;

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
  let instance: Instance | undefined;

  function start(pages: number): Instance {
    const policy = opa.loadPolicySync(module, { initial: Math.min(pages, MAX_PAGES), maximum: MAX_PAGES });
    policy.setData(encode(data));
    return policy;
  }

  return (input) => {
    const bytes = encode(essentials(input));
    // The module grows its memory a page at a time, which is slow, while pages that are never touched cost nothing.
    if (bytes.byteLength > LARGE_BYTES)
      return start(Math.ceil(bytes.byteLength / BYTES_A_PAGE)).evaluate(bytes)[0].result;
    const policy = instance ?? start(FIRST_PAGES);
    // A throw damages an instance.
    instance = undefined;
    const [{ result }] = policy.evaluate(bytes);
    instance = policy;
    return result;
  };
}
