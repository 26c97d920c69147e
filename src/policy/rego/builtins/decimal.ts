/** The non-negative number 0.`digits` × 10^`point`. `digits` has no zero at either end, so zero has none. */
export interface Decimal {
  digits: string;
  point: number;
}

/** `whole` × 10^`exponent`. */
export function decimalOf(whole: bigint, exponent: number): Decimal {
  const all = String(whole);
  let end = all.length;
  while (all[end - 1] === "0") end--;
  return { digits: all.slice(0, end), point: end === 0 ? 0 : all.length + exponent };
}

/** `mantissa` × 2^`exponent`, exactly. */
export function exactDecimal(mantissa: bigint, exponent: number): Decimal {
  return exponent >= 0
    ? decimalOf(mantissa << BigInt(exponent), 0)
    : decimalOf(mantissa * 5n ** BigInt(-exponent), exponent);
}

/** Keeps `count` digits. A half goes to the even side unless `up` says otherwise. */
export function rounded({ digits, point }: Decimal, count: number, up?: boolean): Decimal {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return decimalOf(0n, 0);
  const [kept, rest] = [BigInt(digits.slice(0, count)), digits.slice(count)];
  const carry = up ?? (rest === "5" ? kept % 2n === 1n : rest > "5");
  return decimalOf(kept + BigInt(carry), point - count);
}

export function fixedForm({ digits, point }: Decimal, decimals = Math.max(digits.length - point, 0)): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, "0").slice(0, decimals)}` : whole;
}

export function exponentForm({ digits, point }: Decimal, decimals = digits.length - 1): string {
  const exponent = digits ? point - 1 : 0;
  return `${fixedForm({ digits, point: 1 }, decimals)}e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

/** Go's `%g`: an exponent is written if it is below -4 or at least `limit`. */
export function generalForm(decimal: Decimal, limit: number): string {
  const exponent = decimal.point - 1;
  return decimal.digits && (exponent < -4 || exponent >= limit) ? exponentForm(decimal) : fixedForm(decimal);
}
