import type { Field } from "../../analysis/field.js";
import { operandsOf } from "../../analysis/programs/arguments.js";
import { describe } from "../../analysis/programs/describe.js";
import { optionWord } from "../../analysis/programs/options.js";
import type { Grammar, ProgramTable } from "../../analysis/programs/program-table.js";

/** An option with its values, or a word that stays as it is. */
type Part = { word: string } | GivenOption;

interface GivenOption {
  spelling: string;
  /** Every spelling that the program has for it. */
  synonyms: string[];
  values: string[];
}

export const fieldsOf = (args: readonly string[]): Field[] => args.map((text) => ({ text, span: [0, 0] }));
const isOption = (part: Part): part is GivenOption => "spelling" in part;
const isShort = (spelling: string): boolean => /^-[^-]$/.test(spelling);
const isLong = (spelling: string): boolean => spelling.startsWith("--");
const apart = (part: Part): string[] => (isOption(part) ? [part.spelling, ...part.values] : [part.word]);

/** An option that the table lacks may take the next word, so it stays where it is. */
function partsOf(grammar: Grammar, args: readonly string[]): Part[] {
  const [pending, parts] = [fieldsOf(args).reverse(), [] as Part[]];
  for (let field = pending.pop(); field; field = pending.pop()) {
    if (field.text === "--") return [...parts, ...[field, ...pending.reverse()].map(({ text }) => ({ word: text }))];
    const options = optionWord(grammar, field)?.options ?? [];
    if (options.length === 0 || options.some(({ spec }) => !spec || spec.attachedOnly)) {
      parts.push({ word: field.text });
      continue;
    }
    for (const { spelling, spec, attached } of options) {
      const synonyms = [...grammar.options].flatMap(([name, each]) => (each === spec && name !== "-NUM" ? [name] : []));
      const values = attached ? [attached.text] : [];
      while (values.length < (spec?.roles.length ?? 0)) values.push(pending.pop()?.text ?? "");
      parts.push({ spelling, synonyms, values });
    }
  }
  return parts;
}

function candidates(parts: readonly Part[], subcommands: number): string[][] {
  const [options, words] = [parts.filter(isOption), parts.filter((part) => !isOption(part))];
  const spelt = (wanted: (spelling: string) => boolean): Part[] =>
    parts.map((part) => (isOption(part) ? { ...part, spelling: part.synonyms.find(wanted) ?? part.spelling } : part));
  const joined = (part: Part): string[] =>
    isOption(part) && part.values.length === 1 ? [apart(part).join(isShort(part.spelling) ? "" : "=")] : apart(part);
  const short = spelt(isShort);
  const flags = short.filter(isOption).filter(({ spelling, values }) => isShort(spelling) && values.length === 0);
  const bundle = `-${flags
    .map(({ spelling }) => spelling[1])
    .reverse()
    .join("")}`;
  return [
    spelt(isLong).flatMap(apart),
    spelt(isLong).flatMap(joined),
    short.flatMap(apart),
    short.flatMap((part) => (part === flags[0] ? [bundle] : flags.some((flag) => flag === part) ? [] : joined(part))),
    [...words, ...options].flatMap(apart),
    [...words.slice(0, subcommands), ...options.toReversed(), ...words.slice(subcommands)].flatMap(apart),
  ];
}

function meaningOf(program: string, args: readonly string[], table: ProgramTable): string {
  const { parsed } = describe(program, fieldsOf(args), table);
  const texts = (fields: readonly Field[]): string[] => fields.map(({ text }) => text);
  return JSON.stringify([
    parsed.subcommand,
    Array.from(parsed.options, ([name, values]) => JSON.stringify([name, texts(values)])).sort(),
    operandsOf(parsed).map(({ role, field }) => [role, field.text]),
    parsed.wrapped.map(({ argv }) => texts(argv)),
  ]);
}

/** Other ways to give the same options: long, short, bundled, apart and reordered. The table confirms each. */
export function optionSpellings(program: string, args: readonly string[], table: ProgramTable): string[][] {
  const { grammar, subcommand } = describe(program, fieldsOf(args), table).parsed;
  const all = candidates(partsOf(grammar, args), subcommand.length);
  const distinct = new Map(all.map((each) => [each.join("\0"), each]));
  distinct.delete(args.join("\0"));
  const meaning = meaningOf(program, args, table);
  return [...distinct.values()].filter((each) => meaningOf(program, each, table) === meaning);
}
