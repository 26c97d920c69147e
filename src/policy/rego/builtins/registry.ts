import type { Builtin, Builtins } from "./operands.js";

export const HOST_PREFIX = "gvagent.";

interface Group {
  names: string;
  load(): Promise<{ create(): Builtins }>;
}

/** The built-ins that the wasm module lacks or gets wrong. A group's code loads only if the rules call into it. */
const GROUPS: Group[] = [{ names: "sprintf", load: () => import("./sprintf.js") }];

export const HOSTED: readonly string[] = GROUPS.flatMap(({ names }) => names.split(" "));

/** Loads the built-ins that a module names. Each call of the result gives a look-up with empty caches. */
export async function loadBuiltins(called: string[]): Promise<() => (name: string) => Builtin> {
  const missing = called.find((name) => !HOSTED.some((hosted) => HOST_PREFIX + hosted === name));
  if (missing) throw new Error(`load Rego: this version of gvagent has no built-in ${missing}; build the policy again`);
  const needed = GROUPS.filter(({ names }) => names.split(" ").some((name) => called.includes(HOST_PREFIX + name)));
  const groups = await Promise.all(needed.map(({ load }) => load()));
  return () => {
    const entries = groups.flatMap(({ create }) => Object.entries(create()));
    const table = new Map(entries.map(([name, builtin]) => [HOST_PREFIX + name, builtin]));
    return (name) => table.get(name) as Builtin;
  };
}
