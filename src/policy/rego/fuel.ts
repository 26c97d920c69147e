// Makes a module count its work down and trap at zero. The module may be anyone's, so the count must hold for any code.
import { leb, reader, SECTION, sectionsOf, sized, withSections } from "./wasm-binary.js";

/** The exported global that holds the count, an i32. */
export const FUEL = "gvagent.fuel";

const OP = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  table: 0x0e,
  grow: 0x40,
  f32: 0x43,
  f64: 0x44,
  prefix: 0xfc,
};
const GLOBAL_KIND = 3;
const LEAST_COST = 16;
const GROW_COST = 10_000;

interface Charge {
  at: number;
  cost: number;
}

/** How many LEB numbers follow each opcode whose own work is bounded, and -1 for every other opcode. */
function operandCounts(): Int8Array {
  const counts = new Int8Array(256).fill(-1).fill(0, 0x45, 0xc5).fill(1, 0x20, 0x25).fill(2, 0x28, 0x3f);
  for (const op of [0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b, OP.f32, OP.f64]) counts[op] = 0;
  for (const op of [OP.block, OP.loop, OP.if, 0x0c, 0x0d, OP.table, 0x10, 0x3f, OP.grow, 0x41, 0x42, OP.prefix])
    counts[op] = 1;
  return counts.fill(2, 0x11, 0x12);
}

/** The operand of `i32.const`, for a number below 2^28. */
function signed(value: number): number[] {
  return [value | 128, (value >>> 7) | 128, (value >>> 14) | 128, (value >>> 21) | 128, 0];
}

/** The body with code at each place that takes its cost from the global, and traps if that leaves less than nothing. */
function charged(body: Uint8Array, charges: Charge[], global: number[]): Uint8Array {
  const subtract = [0x23, ...global, 0x41, ...signed(0), 0x6b, 0x24, ...global];
  const code = [...subtract, 0x23, ...global, 0x41, 0, 0x48, OP.if, 0x40, 0x00, OP.end];
  const size = body.length + charges.length * code.length;
  const prefix = leb(size);
  const bytes = new Uint8Array(prefix.length + size);
  bytes.set(prefix);
  bytes.set(body, prefix.length);
  charges.forEach(({ at, cost }, index) => {
    const to = prefix.length + at + index * code.length;
    bytes.set(code, to);
    bytes.set(signed(cost + LEAST_COST), to + global.length + 2);
    bytes.set(body.subarray(at, charges[index + 1]?.at), to + code.length);
  });
  return bytes;
}

/** A call and each turn of a loop cost their length in bytes: no code runs twice without passing one of them. */
function meteredBody(body: Uint8Array, global: number[], counts: Int8Array): Uint8Array | undefined {
  const from = reader(body);
  let locals = 0;
  for (const [count = 0, type = 0] of from.list(() => [from.number(), from.number()])) {
    if (type < 0x7c) return undefined;
    locals += count;
  }
  const charges = [{ at: from.position(), cost: body.length + locals }];
  const open: (Charge | undefined)[] = [];
  while (from.position() < body.length) {
    const op = body[from.skip(1)] ?? 0;
    const count = counts[op] ?? -1;
    // An alignment that is this large is followed by a further operand.
    if (op >= 0x28 && op < 0x3f && (body[from.position()] ?? 0) >= 0x40) return undefined;
    let operand = 0;
    for (let left = count; left > 0; left--) operand = from.number();
    // Past the float conversions, the prefix stands for copies of any length.
    if (count < 0 || (op === OP.prefix && operand > 7)) return undefined;
    // A block of any other type can have a further operand.
    if (op >= OP.block && op <= OP.if && operand !== 0x40 && (operand < 0x7c || operand > 0x7f)) return undefined;
    if (op === OP.table) for (; operand >= 0; operand--) from.number();
    else if (op === OP.f32 || op === OP.f64) from.skip(op === OP.f32 ? 4 : 8);
    else if (op === OP.grow) charges.push({ at: from.position(), cost: GROW_COST });
    else if (op === OP.block || op === OP.if) open.push(undefined);
    else if (op === OP.loop) open.push(charges[charges.push({ at: from.position(), cost: 0 }) - 1]);
    else if (op === OP.end) {
      const loop = open.pop();
      if (loop) loop.cost = from.position() - loop.at;
    }
  }
  return charged(body, charges, global);
}

/**
 * The module with a count that starts at `fuel`, or nothing if it has an instruction whose work has no bound.
 * `wasm` must be valid and import no global, so that none of its own code can name the new global.
 */
export function metered(wasm: Uint8Array, fuel: number): Uint8Array | undefined {
  const sections = sectionsOf(wasm.subarray(8));
  const [globals, exports, code] = [SECTION.global, SECTION.export, SECTION.code].map((id) => {
    const content = sections.find((section) => section.id === id)?.content;
    return content && reader(content);
  });
  if (!globals || !exports || !code) return undefined;
  const [global, counts] = [globals.number(), operandCounts()];
  const bodies = code.list(() => meteredBody(code.sized(), leb(global), counts));
  if (!bodies.every((body) => body !== undefined)) return undefined;
  const mutableI32 = [0x7f, 1, 0x41, ...signed(fuel), OP.end];
  return withSections(
    wasm,
    new Map([
      [SECTION.global, [leb(global + 1), globals.rest(), mutableI32]],
      [
        SECTION.export,
        [leb(exports.number() + 1), exports.rest(), sized(Buffer.from(FUEL)), [GLOBAL_KIND], leb(global)],
      ],
      [SECTION.code, [leb(bodies.length), Buffer.concat(bodies)]],
    ]),
  );
}
