import { createContext, Script } from "node:vm";
import { loadBuiltins } from "./builtins/registry.js";
import { type Instance, instantiate, MEMORY_MIB } from "./instance.js";
import { tracedMessage } from "./origins.js";
import { createQuickRun } from "./quick-run.js";
import { wellFormedJson } from "./value.js";

const TIMEOUT_MS = 750;

export interface GuardedModule {
  /** The entry point's value. Throws an `Error` that gives the cause; the next run is unaffected. */
  run(input: unknown, data?: object): unknown;
}

function compiled(wasm: Uint8Array): WebAssembly.Module {
  try {
    return new WebAssembly.Module(wasm as Uint8Array<ArrayBuffer>);
  } catch (cause) {
    throw new Error(`load Rego: ${(cause as Error).message}`, { cause });
  }
}

function causeOf(thrown: unknown): string {
  const { code, message = String(thrown) } = thrown as { code?: string; message?: string };
  if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return `the rules ran for more than ${TIMEOUT_MS} ms`;
  if (message.startsWith("opa_malloc")) return `the rules needed more than ${MEMORY_MIB} MiB of memory`;
  if (/call stack size|out of bounds/.test(message)) return `a value is nested too deeply or is too large (${message})`;
  return message
    .replace(/:\d+: var assignment conflict$/, ": conflict: this rule or function has more than one value")
    .replace(/:\d+: object (insert|merge) conflict$/, ": conflict: an object has two values for one key");
}

/** Loads a module from `buildModule`, with the built-ins that it calls and no others, under a time and a memory limit. */
export async function loadModule(wasm: Uint8Array): Promise<GuardedModule> {
  const module = compiled(wasm);
  // Only a script's timeout can stop synchronous code, wasm included.
  const [script, context] = [new Script("work()"), createContext({})];
  function limited<T>(work: () => T): T {
    context.work = work;
    return script.runInContext(context, { timeout: TIMEOUT_MS, displayErrors: false });
  }
  const start = () => instantiate(module, wasm.length, (name) => builtins(name));
  let instance: Instance | undefined;
  try {
    instance = limited(start);
  } catch (cause) {
    throw new Error(`load Rego: ${causeOf(cause)}`, { cause });
  }
  const createBuiltins = await loadBuiltins(instance.builtinNames);
  let builtins = createBuiltins();
  const quickRun = createQuickRun(wasm, createBuiltins);

  return {
    run(input, data = {}) {
      try {
        const texts = [input === undefined ? "" : wellFormedJson(input), JSON.stringify(data)] as const;
        const quick = quickRun(...texts);
        if (quick) return quick.value;
        return limited(() => {
          instance ??= start();
          return instance.run(...texts);
        });
      } catch (thrown) {
        // A run that is cut short leaves the module's stack and the built-ins' caches in any state.
        instance = undefined;
        builtins = createBuiltins();
        throw new Error(tracedMessage(module, causeOf(thrown)));
      }
    },
  };
}
