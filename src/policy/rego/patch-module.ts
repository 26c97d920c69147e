// Two things in a module differ from OPA and have no name that Rego could replace, so their code is made to call the host:
// the order in which sets and objects are visited, which shows in every array comprehension, and template strings.
import { SORTED_NEXT, TEMPLATE_STRING } from "./instance.js";
import { ORIGINS_SECTION, type Origins } from "./origins.js";
import { leb, reader, SECTION, sectionsOf, sized, withSections } from "./wasm-binary.js";

const FUNCTION_NAMES = 1;
/** Objects and sets have the highest type codes. */
const OBJECT_TYPE = 6;
const OP = { if: 0x04, end: 0x0b, return: 0x0f, call: 0x10, local: 0x20, i32: 0x41, atLeast: 0x4f, noResult: 0x40 };

function functionIndexes(module: WebAssembly.Module): Map<string, number> {
  const [names = new ArrayBuffer(0)] = WebAssembly.Module.customSections(module, "name");
  const from = reader(
    sectionsOf(new Uint8Array(names)).find(({ id }) => id === FUNCTION_NAMES)?.content ?? Buffer.of(0),
  );
  return new Map(from.list(() => [from.number(), from.text()] as const).map(([index, name]) => [name, index]));
}

/** Keeps the old `opa_value_iter` as the export `unsorted_next`, and exports `compare`, for the host to sort with. */
export function patchModule(wasm: Uint8Array, origins: Origins): Uint8Array {
  const module = new WebAssembly.Module(wasm as Uint8Array<ArrayBuffer>);
  const indexes = functionIndexes(module);
  const indexOf = (name: string) => {
    const index = indexes.get(name);
    if (index === undefined) throw new Error(`compile Rego: this version of opa builds modules without ${name}`);
    return index;
  };
  const imported = WebAssembly.Module.imports(module).filter(({ kind }) => kind === "function").length;
  const sections = sectionsOf(wasm.subarray(8));
  const open = (id: number) => reader(sections.find((section) => section.id === id)?.content ?? Buffer.of(0));
  const [declared, code, exports] = [open(SECTION.function), open(SECTION.code), open(SECTION.export)];
  const [types, bodies] = [declared.list(declared.number), code.list<ArrayLike<number>>(code.sized)];
  const [iterator, moved] = [indexOf("opa_value_iter") - imported, imported + bodies.length];
  const call = (index: number) => [OP.call, ...leb(index)];
  const operands = [OP.local, 0, OP.local, 1];

  types.push(types[iterator] ?? 0);
  bodies.push(bodies[iterator] ?? []);
  bodies[iterator] = [
    [0, OP.local, 0, ...call(indexOf("opa_value_type")), OP.i32, OBJECT_TYPE, OP.atLeast, OP.if, OP.noResult],
    [OP.i32, SORTED_NEXT & 127, OP.i32, 0, ...operands, ...call(indexOf("opa_builtin2")), OP.return, OP.end],
    [...operands, ...call(moved), OP.end],
  ].flat();
  const template = indexes.get("opa_template_string");
  if (template !== undefined) {
    const hostCall = [OP.i32, TEMPLATE_STRING & 127, OP.i32, 0, OP.local, 0, ...call(indexOf("opa_builtin1"))];
    bodies[template - imported] = [0, ...hostCall, OP.end];
  }

  const exported = (name: string, index: number) => [...sized(Buffer.from(name)), 0, ...leb(index)];
  const added = [exported("unsorted_next", moved), exported("compare", indexOf("opa_value_compare"))];
  const replaced = new Map([
    [SECTION.function, [leb(types.length), types.flatMap(leb)]],
    [SECTION.code, [leb(bodies.length), ...bodies.map((body) => sized(body))]],
    [SECTION.export, [leb(exports.number() + added.length), exports.rest(), ...added]],
  ]);
  const custom = sized(sized(Buffer.from(ORIGINS_SECTION)), Buffer.from(JSON.stringify(origins)));
  return new Uint8Array(Buffer.concat([withSections(wasm, replaced), Buffer.of(SECTION.custom), custom]));
}
