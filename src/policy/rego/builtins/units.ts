import { numberOf, RegoNumber, type Value } from "../value.js";
import { type Fraction, fractionOf, magnitude, multiply, toFloat, truncate } from "./fraction.js";
import { type Builtins, fail, text } from "./operands.js";

const QUANTITY = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,6})?)([a-z]*)$/i;
/** The double nearest to a thousandth, which is what OPA multiplies by. */
const MILLI: Fraction = [1152921504606847n, 2n ** 60n];
const DECIMALS = 10;

function quantity(value: Value): [amount: Fraction, unit: string] {
  const [, amount = "", unit = ""] = QUANTITY.exec(text(value).replaceAll('"', "")) ?? fail();
  return [fractionOf(amount), unit];
}

function factor(unit: string, form: RegExp): bigint {
  if (unit === "") return 1n;
  const [, prefix = "", binary] = form.exec(unit.toLowerCase()) ?? fail();
  return (binary ? 1024n : 1000n) ** BigInt("kmgtpe".indexOf(prefix) + 1);
}

function parseUnits(value: Value): Value {
  const [amount, unit] = quantity(value);
  const scale = unit === "m" ? MILLI : ([factor(unit, /^([kmgtpe])(i)?$/), 1n] as const);
  const [numerator, denominator] = [amount[0] * scale[0], amount[1] * scale[1]];
  if (numerator % denominator === 0n) return numberOf(numerator / denominator);
  const nearest = (magnitude(numerator) * 10n ** BigInt(DECIMALS) * 2n + denominator) / (denominator * 2n);
  const digits = String(nearest).padStart(DECIMALS + 1, "0");
  return new RegoNumber(`${numerator < 0n ? "-" : ""}${digits.slice(0, -DECIMALS)}.${digits.slice(-DECIMALS)}`);
}

function parseBytes(value: Value): Value {
  const [amount, unit] = quantity(value);
  return numberOf(truncate(multiply(toFloat(amount), [factor(unit, /^([kmgtpe])(i)?b?$/), 1n])));
}

export function create(): Builtins {
  return { "units.parse": parseUnits, "units.parse_bytes": parseBytes };
}
