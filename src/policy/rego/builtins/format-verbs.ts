// The verbs of Go's `fmt` package, for the three types that OPA gives it.
import { type Decimal, decimalOf, exactDecimal, exponentForm, fixedForm, generalForm, rounded } from "./decimal.js";
import { hex, quote } from "./go-text.js";
import { fitsInt64 } from "./operands.js";

export type Argument = string | bigint | number;

export interface Flags {
  /** Any of `+`, `-`, `#`, `0` and a space. */
  signs: string;
  width: number;
  precision?: number | undefined;
}

/** Verbs that no value takes here. A fraction does not take `%b`, `%x` or `#` either. */
export const UNSUPPORTED_VERB = /%[-+# .*\d[\]]*[pwOU]/;

const RADIXES: Record<string, number> = { d: 10, v: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
const RADIX_MARKS: Record<string, string> = { b: "0b", o: "0", x: "0x", X: "0X" };

export function typeName(value: Argument): string {
  if (typeof value === "bigint") return fitsInt64(value) ? "int" : "*big.Int";
  return typeof value === "string" ? "string" : "float64";
}

function unsupported(verb: string, { signs }: Flags, value: Argument): never {
  throw new Error(`sprintf: %${signs}${verb} is not supported for ${typeName(value)} values`);
}

function padded(body: string, { signs, width }: Flags, zeros = signs.includes("0")): string {
  const missing = width === 0 ? 0 : Math.max(width - Array.from(body).length, 0);
  return signs.includes("-") ? body + " ".repeat(missing) : (zeros ? "0" : " ").repeat(missing) + body;
}

function signOf(negative: boolean, { signs }: Flags): string {
  return negative ? "-" : signs.includes("+") ? "+" : signs.includes(" ") ? " " : "";
}

/** The width that a number's digits fill with zeros. */
function zeroWidth(sign: string, { signs, width }: Flags): number {
  return signs.includes("0") && !signs.includes("-") ? width - sign.length : 0;
}

function formatString(value: string, verb: string, flags: Flags): string | undefined {
  const has = (sign: string) => flags.signs.includes(sign);
  const cut = flags.precision === undefined ? value : Array.from(value).slice(0, flags.precision).join("");
  if (verb === "s" || verb === "v") return padded(cut, flags);
  if (verb === "q") {
    const raw = has("#") && !/[`\uFEFF\x7f]|[^\t -\u{10ffff}]/u.test(cut);
    return padded(raw ? `\`${cut}\`` : quote(cut, has("+")), flags);
  }
  if (verb !== "x" && verb !== "X") return undefined;
  const pairs = Array.from(Buffer.from(value).subarray(0, flags.precision), (byte) => hex(byte, 2));
  const mark = has("#") && pairs.length > 0 ? "0x" : "";
  const digits = mark + pairs.join(has(" ") ? ` ${mark}` : "");
  return padded(verb === "X" ? digits.toUpperCase() : digits, flags);
}

function formatInteger(value: bigint, verb: string, flags: Flags): string | undefined {
  const radix = RADIXES[verb === "s" && !fitsInt64(value) ? "d" : verb];
  if (radix === undefined && !fitsInt64(value)) return `%!${verb}(big.Int=${value})`;
  if (verb === "c" || verb === "q") {
    const character = value >= 0n && value <= 0x10ffff ? String.fromCodePoint(Number(value)).toWellFormed() : "\uFFFD";
    const quoted = { "'": "\\'", '"': '"' }[character] ?? quote(character, flags.signs.includes("+")).slice(1, -1);
    return padded(verb === "c" ? character : `'${quoted}'`, flags);
  }
  if (radix === undefined) return verb === "U" ? unsupported(verb, flags, value) : undefined;
  if (value === 0n && flags.precision === 0) return " ".repeat(flags.width);
  const sign = signOf(value < 0n, flags);
  const plain = (value < 0n ? -value : value).toString(radix);
  const marked = flags.signs.includes("#") ? (RADIX_MARKS[verb] ?? "") : "";
  if ((marked && !fitsInt64(value)) || verb === "O") unsupported(verb, flags, value);
  const digits = (verb === "X" ? plain.toUpperCase() : plain).padStart(flags.precision ?? zeroWidth(sign, flags), "0");
  return padded(sign + (marked === "0" && digits.startsWith("0") ? "" : marked) + digits, flags, false);
}

function exactDigits(magnitude: number): Decimal {
  let [whole, exponent] = [magnitude, 0];
  for (; !Number.isInteger(whole); exponent--) whole *= 2;
  return exactDecimal(BigInt(whole), exponent);
}

function floatDigits(magnitude: number, verb: string, precision: number | undefined): string {
  const exact = exactDigits(magnitude);
  if (verb === "f") return fixedForm(rounded(exact, exact.point + (precision ?? 6)), precision ?? 6);
  if (verb === "e") return exponentForm(rounded(exact, 1 + (precision ?? 6)), precision ?? 6);
  if (precision !== undefined) return generalForm(rounded(exact, precision || 1), precision || 1);
  const [digits = "", exponent] = magnitude.toExponential().replace(".", "").split("e");
  return generalForm(decimalOf(BigInt(digits), Number(exponent) + 1 - digits.length), 6);
}

function formatFloat(value: number, verb: string, flags: Flags): string | undefined {
  if (!"vbxXeEfFgG".includes(verb)) return undefined;
  if ("bxX".includes(verb) || flags.signs.includes("#")) unsupported(verb, flags, value);
  const sign = signOf(value < 0 || Object.is(value, -0), flags);
  const digits = floatDigits(Math.abs(value), verb.toLowerCase(), flags.precision).padStart(
    zeroWidth(sign, flags),
    "0",
  );
  return padded(sign + ("EG".includes(verb) ? digits.toUpperCase() : digits), flags, false);
}

function formatByType(value: Argument, verb: string, flags: Flags): string | undefined {
  if (typeof value === "string") return formatString(value, verb, flags);
  return typeof value === "bigint" ? formatInteger(value, verb, flags) : formatFloat(value, verb, flags);
}

export function formatArgument(value: Argument, verb: string, flags: Flags): string {
  if (verb === "p" || verb === "w") unsupported(verb, flags, value);
  if (verb === "T") return formatArgument(typeName(value), "s", flags);
  // With `v`, `+` and `#` choose a style; they are not the flags of other verbs.
  const styled = verb === "v" && typeName(value) !== "*big.Int";
  const own = styled ? { ...flags, signs: flags.signs.replace(/[+#]/g, "") } : flags;
  const quoted = styled && typeof value === "string" && flags.signs.includes("#");
  return (
    formatByType(value, quoted ? "q" : verb, own) ?? `%!${verb}(${typeName(value)}=${formatByType(value, "v", flags)})`
  );
}
