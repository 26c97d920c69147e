// OPA's wasm ABI 1.2. The opa-wasm library hands built-ins their operands as JSON, which loses sets and long numbers.
import { type Builtin, checkSize, Undefined } from "./builtins/operands.js";
import { templateString } from "./builtins/template-string.js";
import { FUEL } from "./fuel.js";
import { parseValue, printValue } from "./value.js";

export const ENTRYPOINT = "gvagent/entry/result";
/** The built-in ids with which a patched module asks for the next key of a collection, and for a template's text. */
export const SORTED_NEXT = -1;
export const TEMPLATE_STRING = -2;
export const MEMORY_MIB = 128;

const PAGE_BYTES = 2 ** 16;

type Exports = Record<
  | "builtins"
  | "entrypoints"
  | "compare"
  | "unsorted_next"
  | `opa_${"eval" | "malloc" | "value_parse" | "value_dump" | "json_dump" | "heap_ptr_get" | "heap_ptr_set"}`,
  (...operands: number[]) => number
> & { [FUEL]: WebAssembly.Global };

export type Lookup = (name: string) => Builtin;

export interface Instance {
  /** The built-ins that the module calls in the host. */
  builtinNames: string[];
  /** The entry point's value, from JSON texts. An instance that has thrown must not be used again. */
  run(input: string, data: string): unknown;
  /** Sets the count of a metered module. */
  refuel(fuel: number): void;
}

/** Runs code of the module. `vet` sees each call of a built-in first, and can end the run by throwing. */
export function instantiate(
  module: WebAssembly.Module,
  moduleBytes: number,
  builtins: Lookup,
  vet?: (name: string, operands: string[]) => void,
): Instance {
  // The module's stack and constants come first in its memory.
  const initial = Math.ceil(moduleBytes / PAGE_BYTES) + 8;
  const memory = new WebAssembly.Memory({ initial, maximum: (MEMORY_MIB * 2 ** 20) / PAGE_BYTES });
  const successors = new Map<number, Map<number, number>>();
  let view = Buffer.from(memory.buffer);

  /** Growing the memory empties every earlier view of it. */
  const bytes = () => {
    if (view.length === 0) view = Buffer.from(memory.buffer);
    return view;
  };
  const read = (address: number) => {
    const end = bytes().indexOf(0, address);
    checkSize(end - address);
    return bytes().toString("utf8", address, end);
  };
  const write = (text: string): [address: number, length: number] => {
    const length = checkSize(Buffer.byteLength(text));
    const address = exports.opa_malloc(length);
    bytes().write(text, address);
    return [address, length];
  };
  const store = (text: string) => {
    const address = exports.opa_value_parse(...write(text));
    if (address === 0) throw new Error(`the module cannot read ${text.slice(0, 80)}`);
    return address;
  };

  /** Every visit starts from key 0, so an address that has been reused is never looked up in an old order. */
  const sortedNext = (collection: number, key: number) => {
    if (key !== 0) return successors.get(collection)?.get(key) ?? 0;
    const keys: number[] = [];
    for (let at = exports.unsorted_next(collection, 0); at !== 0; at = exports.unsorted_next(collection, at))
      keys.push(at);
    keys.sort(exports.compare);
    successors.set(collection, new Map(keys.map((at, index) => [at, keys[index + 1] ?? 0])));
    return keys[0] ?? 0;
  };

  const call = (id: number, _context: number, ...operands: number[]) => {
    if (id === SORTED_NEXT) return sortedNext(operands[0] ?? 0, operands[1] ?? 0);
    const [name, texts] = [names.get(id) ?? "", operands.map((at) => read(exports.opa_value_dump(at)))];
    vet?.(name, texts);
    const builtin = id === TEMPLATE_STRING ? templateString : builtins(name);
    try {
      return store(printValue(builtin(...texts.map(parseValue))));
    } catch (error) {
      if (error instanceof Undefined) return 0;
      throw error;
    }
  };
  const opa_abort = (address: number) => {
    throw new Error(read(address));
  };

  const calls = Object.fromEntries([0, 1, 2, 3, 4].map((arity) => [`opa_builtin${arity}`, call]));
  const exports = new WebAssembly.Instance(module, { env: { memory, opa_abort, ...calls } }).exports as Exports;
  if (!exports.unsorted_next) throw new Error("the module was not built by gvagent");
  const table = (address: number): Record<string, number> => JSON.parse(read(exports.opa_json_dump(address)));
  const names = new Map(Object.entries(table(exports.builtins())).map(([name, id]) => [id, name]));
  const entrypoint = table(exports.entrypoints())[ENTRYPOINT] ?? 0;
  const base = exports.opa_heap_ptr_get();

  return {
    builtinNames: [...names.values()],
    refuel(fuel) {
      exports[FUEL].value = fuel;
    },
    run(input, data) {
      successors.clear();
      exports.opa_heap_ptr_set(base);
      const operands = [store(data), ...write(input)];
      const results = exports.opa_eval(0, entrypoint, ...operands, exports.opa_heap_ptr_get(), 0);
      return JSON.parse(read(results))[0]?.result;
    },
  };
}
