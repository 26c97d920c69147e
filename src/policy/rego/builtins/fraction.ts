// OPA computes with binary floats of 64 significant bits. Exact fractions, rounded after each step, give the same digits.
import { numberOf, RegoNumber } from "../value.js";
import { type Decimal, exactDecimal, fixedForm, generalForm, rounded } from "./decimal.js";

/** The denominator is positive. */
export type Fraction = readonly [numerator: bigint, denominator: bigint];

const PRECISION = 64;
const MAX_DIGITS = 2000;

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const bitLength = (value: bigint) => value.toString(2).length;

/** The exact value of a decimal numeral. */
export function fractionOf(numeral: string): Fraction {
  const [mantissa = "", exponent = 0] = numeral.split(/e/i);
  const [whole = "", decimals = ""] = mantissa.split(".");
  const scale = Number(exponent) - decimals.length;
  if (mantissa.length + Math.abs(scale) > MAX_DIGITS) throw new Error(`a number has more than ${MAX_DIGITS} digits`);
  const [digits, power] = [BigInt(whole + decimals), 10n ** BigInt(Math.abs(scale))];
  return scale >= 0 ? [digits * power, 1n] : [digits, power];
}

function scaled([numerator, denominator]: Fraction, bits: number): Fraction {
  return bits >= 0 ? [numerator << BigInt(bits), denominator] : [numerator, denominator << BigInt(-bits)];
}

/** The nearest `mantissa` × 2^`exponent` to the magnitude of a value that is not zero; a tie goes to the even one. */
function binary([numerator, denominator]: Fraction, precision: number): { mantissa: bigint; exponent: number } {
  const positive = [magnitude(numerator), denominator] as const;
  for (let exponent = bitLength(positive[0]) - bitLength(denominator) - precision; ; exponent++) {
    const [top, bottom] = scaled(positive, -exponent);
    const [whole, twiceRest] = [top / bottom, (top % bottom) * 2n];
    const mantissa = whole + BigInt(twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n));
    if (bitLength(mantissa) <= precision) return { mantissa, exponent };
  }
}

export function toFloat(value: Fraction): Fraction {
  if (value[0] === 0n) return [0n, 1n];
  const { mantissa, exponent } = binary(value, PRECISION);
  return scaled([value[0] < 0n ? -mantissa : mantissa, 1n], exponent);
}

/** The fewest digits that lie within half a unit of the float. */
function shortest(mantissa: bigint, exponent: number): Decimal {
  const exact = exactDecimal(mantissa, exponent);
  const [low = "", high = ""] = [-1n, 1n].map((step) => exactDecimal(mantissa * 2n + step, exponent - 1).digits);
  const boundsCount = mantissa % 2n === 0n;
  for (let count = 1; count <= exact.digits.length; count++) {
    const [below = 0, digit = 0, above = 0] = [low, exact.digits, high].map((digits) => Number(digits[count - 1] ?? 0));
    const down = below !== digit || (boundsCount && count === low.length);
    const up = above !== digit && (boundsCount || digit + 1 < above || count < high.length);
    if (down || up) return rounded(exact, count, down && up ? undefined : up);
  }
  return exact;
}

export function floatNumber([numerator, denominator]: Fraction): RegoNumber {
  const whole = numerator % denominator === 0n ? numerator / denominator : undefined;
  if (whole !== undefined && bitLength(magnitude(whole)) <= PRECISION) return numberOf(whole);
  const { mantissa, exponent } = binary([numerator, denominator], PRECISION);
  const digits = shortest(mantissa, exponent);
  return new RegoNumber(
    (numerator < 0n ? "-" : "") + (whole === undefined ? generalForm(digits, 6) : fixedForm(digits)),
  );
}

export const add = ([a, b]: Fraction, [c, d]: Fraction): Fraction => toFloat([a * d + c * b, b * d]);
export const multiply = ([a, b]: Fraction, [c, d]: Fraction): Fraction => toFloat([a * c, b * d]);
export const truncate = ([numerator, denominator]: Fraction): bigint => numerator / denominator;
