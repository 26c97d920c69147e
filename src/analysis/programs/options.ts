import { dropStart, type Field, knownStart } from "../field.js";
import { type Grammar, type OptionSpec, onlyMatch } from "./program-table.js";

/** One option as it was written. */
export interface GivenOption {
  spelling: string;
  spec: OptionSpec | undefined;
  attached?: Field;
}

/** The options in one word. It is `open` if its unknown part could spell more of them. */
export interface OptionWord {
  options: GivenOption[];
  open?: boolean;
}

export function findOption({ options, syntax }: Grammar, spelling: string): OptionSpec | undefined {
  const exact = options.get(spelling);
  if (exact) return exact;
  if (syntax.has("single-dash")) return options.get(spelling.startsWith("--") ? spelling.slice(1) : `-${spelling}`);
  return syntax.has("prefixes") && /^--./.test(spelling) ? onlyMatch(options, spelling) : undefined;
}

/** `czf` in `tar czf out.tgz`: each letter takes its value from the words that follow. */
export function bareBundle({ options }: Grammar, field: Field): OptionWord {
  return { options: Array.from(field.text, (letter) => ({ spelling: `-${letter}`, spec: options.get(`-${letter}`) })) };
}

function bundle(grammar: Grammar, field: Field): OptionWord {
  const known = knownStart(field);
  const options: GivenOption[] = [];
  for (let i = 1; i < known.length; i++) {
    const spelling = `-${known[i]}`;
    const spec = grammar.options.get(spelling);
    const next = known[i + 1];
    if (i + 1 < field.text.length && (spec?.roles.length || next === "=" || (!spec && next === "/"))) {
      // `getopt` keeps the `=` of `-d=x` in the value, and other parsers drop it.
      const drops = next === "=" && i + 2 < field.text.length && !grammar.syntax.has("prefixes");
      options.push({ spelling, spec, attached: dropStart(field, drops ? i + 2 : i + 1) });
      return { options };
    }
    options.push({ spelling, spec });
  }
  return { options, open: Boolean(field.unknown) };
}

/** Splits a word into its options. Returns nothing for an operand. */
export function optionWord(grammar: Grammar, field: Field): OptionWord | undefined {
  const { syntax, options } = grammar;
  const known = knownStart(field);
  const equals = known.indexOf("=");
  const dashed = known.startsWith("-");
  if (dashed ? field.text === "-" : !syntax.has("keys") || equals < 1) return undefined;
  const spelling = equals < 0 ? known : known.slice(0, equals);
  if (/^-\d+$/.test(field.text) && !options.has(field.text.slice(0, 2))) {
    const spec = options.get("-NUM");
    return { options: [{ spelling, spec, attached: spec && dropStart(field, 1) }] };
  }
  const settled = !field.unknown || equals >= 0;
  const listed = settled && spelling.length > 2 && options.has(spelling);
  if (dashed && !known.startsWith("--") && !syntax.has("single-dash") && !listed) return bundle(grammar, field);
  if (!settled) return { options: [], open: true };
  const attached = equals < 0 ? undefined : dropStart(field, equals + 1);
  return { options: [{ spelling, spec: findOption(grammar, spelling), attached }] };
}
