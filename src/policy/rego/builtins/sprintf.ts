import { RegoNumber, type Value } from "../value.js";
import { type Argument, type Flags, formatArgument, typeName } from "./format-verbs.js";
import { displayed, quote } from "./go-text.js";
import { type Builtins, checkSize, fail, text } from "./operands.js";

/** Go gives up on a width or a precision above this. */
const MAX_WIDTH = 1e6;
const DIRECTIVE = /%([-+# 0]*)(?:\[(\d+)\])?(\*|\d*)(?:(\.)(?=.)(?:\[(\d+)\])?(\*|\d*))?(?:\[(\d+)\])?(.?)/gsu;

/** OPA hands Go a whole number, a double, or the value's text. */
function argumentOf(value: Value): Argument {
  if (!(value instanceof RegoNumber)) return displayed(value);
  if (/^-?\d+$/.test(value.text)) return BigInt(value.text);
  return Number.isFinite(Number(value.text)) ? Number(value.text) : value.text;
}

function sprintf(format: string, values: Argument[]): string {
  let [next, size, reordered] = [0, format.length, false];

  const directive = (...[, signs = "", first, width, dot, second, precision, third, verb]: (string | undefined)[]) => {
    let [prefix, badIndex] = ["", Boolean(first && (width === "" ? dot : width !== "*"))];
    const select = (index?: string) => {
      if (index === undefined) return;
      reordered = true;
      if (Number(index) >= 1 && Number(index) <= values.length) next = Number(index) - 1;
      else badIndex = true;
    };
    const amount = (written: string | undefined, complaint: string, least: number) => {
      if (written !== "*") return written ? checkSize(Number(written)) : undefined;
      const given = next < values.length ? values[next++] : undefined;
      if (typeof given === "bigint" && given >= least && given <= MAX_WIDTH) return Number(given);
      prefix += `%!(${complaint})`;
      return undefined;
    };
    select(first);
    const signedWidth = amount(width, "BADWIDTH", -MAX_WIDTH);
    select(second);
    const flags: Flags = {
      signs: signedWidth !== undefined && signedWidth < 0 ? `${signs.replaceAll("0", "")}-` : signs,
      width: Math.abs(signedWidth ?? 0),
      precision: dot ? amount(precision || "0", "BADPREC", 0) : undefined,
    };
    select(third);
    if (verb === "[") throw new Error(`sprintf: the argument index in ${quote(format)} is malformed`);
    if (!verb) return `${prefix}%!(NOVERB)`;
    if (verb === "%") return `${prefix}%`;
    if (badIndex) return `${prefix}%!${verb}(BADINDEX)`;
    const value = values[next];
    if (value === undefined) return `${prefix}%!${verb}(MISSING)`;
    next++;
    const formatted = formatArgument(value, verb, flags);
    size = checkSize(size + formatted.length);
    return prefix + formatted;
  };

  const result = format.replace(DIRECTIVE, directive);
  if (reordered || next >= values.length) return result;
  const extra = values
    .slice(next)
    .map((value) => `${typeName(value)}=${formatArgument(value, "v", { signs: "", width: 0 })}`);
  return `${result}%!(EXTRA ${extra.join(", ")})`;
}

export function create(): Builtins {
  return {
    sprintf: (format, values) => sprintf(text(format), Array.isArray(values) ? values.map(argumentOf) : fail()),
  };
}
