import { numberOf, RegoNumber, RegoSet, type Value } from "../value.js";
import { add, type Fraction, floatNumber, fractionOf, magnitude, multiply, toFloat, truncate } from "./fraction.js";
import { type Builtin, type Builtins, checkSize, fail, identityOf, int64, members, numeral } from "./operands.js";

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(\.\d*)?(e[+-]?\d+)?$/i;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

export function floatOf(value: Value | undefined): Fraction {
  const digits = numeral(value);
  return /^-?\d{1,18}$/.test(digits) ? [BigInt(digits), 1n] : toFloat(fractionOf(digits));
}

/** The value of a number that is whole, however it is written. */
export function wholeOf(value: Value | undefined): bigint {
  const float = floatOf(value);
  return float[0] % float[1] === 0n ? truncate(float) : fail();
}

function minus(a: Value, b: Value): Value {
  if (a instanceof RegoSet && b instanceof RegoSet) {
    const removed = new Set(b.members.map(identityOf));
    return new RegoSet(a.members.filter((member) => !removed.has(identityOf(member))));
  }
  const [numerator, denominator] = floatOf(b);
  return floatNumber(add(floatOf(a), [-numerator, denominator]));
}

function divide(a: Value, b: Value): Value {
  const [numerator, denominator] = floatOf(b);
  if (numerator === 0n) fail();
  return floatNumber(multiply(floatOf(a), [numerator < 0n ? -denominator : denominator, magnitude(numerator)]));
}

/** Rounds towards `direction`, 1 or -1. OPA takes the sign from the whole part, so -0.5 is rounded as 0.5 is. */
function toWhole(direction: bigint): Builtin {
  return (value) => {
    const [numerator, denominator] = floatOf(value);
    const whole = numerator / denominator;
    const moves = numerator % denominator !== 0n && whole < 0n === direction < 0n;
    return numberOf(moves ? whole + direction : whole);
  };
}

function sum(collection: Value): Value {
  const wholes = members(collection).map((member) => int64(numeral(member)));
  if (wholes.every((whole) => whole !== undefined))
    return numberOf(
      BigInt.asIntN(
        64,
        wholes.reduce((a, b) => a + b, 0n),
      ),
    );
  return floatNumber(members(collection).map(floatOf).reduce(add, [0n, 1n]));
}

/** Takes what Go's `ParseFloat` takes, and writes it as JSON. */
function toNumber(value: Value): Value {
  if (value === null || typeof value === "boolean") return numberOf(Number(value));
  if (typeof value !== "string") return new RegoNumber(numeral(value));
  const plain = value.replace(/x/i.test(value) ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, "");
  const [, sign, whole = "", decimals = "", exponent = ""] = DECIMAL.exec(plain) ?? HEXADECIMAL.exec(plain) ?? fail();
  const written = /x/i.test(value)
    ? String(Number.parseInt(whole + decimals, 16) * 2 ** (Number(exponent) - 4 * decimals.length))
    : (whole.replace(/^0+/, "") || "0") + (decimals === "." ? ".0" : decimals) + exponent;
  return Number.isFinite(Number(written)) ? new RegoNumber((sign === "-" ? "-" : "") + written) : fail();
}

function range(from: bigint, to: bigint, step: bigint): Value {
  const length = step > 0n ? Number(magnitude(to - from) / step) + 1 : fail();
  checkSize(length * 64);
  return Array.from({ length }, (_, index) => numberOf(from + BigInt(index) * (to < from ? -step : step)));
}

function shift(direction: bigint): Builtin {
  return (value, by) => {
    const [whole, bits] = [wholeOf(value), wholeOf(by)];
    if (bits < 0n) fail();
    checkSize(Number(bits * direction) * 1024);
    return numberOf(whole << (bits * direction));
  };
}

export function create(): Builtins {
  return {
    plus: (a, b) => floatNumber(add(floatOf(a), floatOf(b))),
    minus,
    mul: (a, b) => floatNumber(multiply(floatOf(a), floatOf(b))),
    div: divide,
    rem: (a, b) => numberOf(wholeOf(a) % (BigInt.asIntN(64, wholeOf(b)) === 0n ? fail() : wholeOf(b))),
    abs: (value) => floatNumber([magnitude(floatOf(value)[0]), floatOf(value)[1]]),
    round: (value) => numberOf(truncate(add(floatOf(value), [floatOf(value)[0] < 0n ? -1n : 1n, 2n]))),
    ceil: toWhole(1n),
    floor: toWhole(-1n),
    sum,
    product: (collection) => floatNumber(members(collection).map(floatOf).reduce(multiply, [1n, 1n])),
    to_number: toNumber,
    format_int: (value, base) =>
      ["2", "8", "10", "16"].includes(numeral(base))
        ? truncate(floatOf(value)).toString(Number(numeral(base)))
        : fail(),
    "numbers.range": (from, to) => range(wholeOf(from), wholeOf(to), 1n),
    "numbers.range_step": (from, to, step) => range(wholeOf(from), wholeOf(to), wholeOf(step)),
    "bits.and": (a, b) => numberOf(wholeOf(a) & wholeOf(b)),
    "bits.or": (a, b) => numberOf(wholeOf(a) | wholeOf(b)),
    "bits.xor": (a, b) => numberOf(wholeOf(a) ^ wholeOf(b)),
    "bits.negate": (value) => numberOf(~wholeOf(value)),
    "bits.lsh": shift(1n),
    "bits.rsh": shift(-1n),
  };
}
