// A script's timeout starts and joins a thread, which takes longer than most rules do, and far longer on a busy machine.
// A quick run needs none: it counts its work, and gives up long before the time limit.
import { HOST_PREFIX } from "./builtins/registry.js";
import { metered } from "./fuel.js";
import { type Instance, instantiate, type Lookup } from "./instance.js";

/** In bytes of code run: some milliseconds. */
const FUEL_PER_RUN = 50_000_000;
const DEADLINE_MS = 20;
/** The runs to decline at first, so that a short process never pays for the counting, and after giving up. */
export const PAUSE_RUNS = 64;

const MAX_OPERANDS = 4096;
const MAX_REGEX_OPERANDS = 512;
/** The built-ins that can take long on short operands. */
const SLOW = /^(glob\.match|numbers\.range|net\.cidr_expand|units\.|sum$|product$)/;

/** Nothing can stop a built-in here, so it must be sure to end soon. */
function endsSoon(name: string, operands: string): boolean {
  if (name.startsWith("regex.")) return operands.length <= MAX_REGEX_OPERANDS && !/\{\d/.test(operands);
  return operands.length <= MAX_OPERANDS && !SLOW.test(name);
}

export type QuickRun = (input: string, data: string) => { value: unknown } | undefined;

/** Gives the value that a run under the time limit would, or else nothing. It never throws. */
export function createQuickRun(wasm: Uint8Array, createBuiltins: () => Lookup): QuickRun {
  let module: WebAssembly.Module | undefined;
  let instance: Instance | undefined;
  let [pause, deadline] = [PAUSE_RUNS, 0];

  function vet(name: string, operands: string[]): void {
    if (performance.now() > deadline || !endsSoon(name.slice(HOST_PREFIX.length), operands.join(" ")))
      throw new Error(`${name} needs the time limit`);
  }

  return (input, data) => {
    if (pause-- > 0) return undefined;
    try {
      // A module that cannot be counted is not tried again.
      pause = Number.POSITIVE_INFINITY;
      module ??= new WebAssembly.Module(metered(wasm, FUEL_PER_RUN) as Uint8Array<ArrayBuffer>);
      pause = PAUSE_RUNS;
      instance ??= instantiate(module, wasm.length, createBuiltins(), vet);
      instance.refuel(FUEL_PER_RUN);
      deadline = performance.now() + DEADLINE_MS;
      const value = instance.run(input, data);
      pause = 0;
      return { value };
    } catch {
      instance = undefined;
      return undefined;
    }
  };
}
