import { type Kind, LIST_OF, type Probe, type Translation } from "./claude-rule.js";

const WORD = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g;
const ASSIGNMENT = /^\w+=/;

/** For Claude Code only `*` is a wildcard. */
function patternOf([program, ...args]: readonly string[]): string {
  const literal = (word: string): string =>
    /[?[{]/.test(word) ? `'${word.replace(/["']/g, "").replace(/[?[\]{}]/g, "\\$&")}'` : word;
  return `${program}:${args.map(literal).join(" ")}`;
}

/** `ls*` also matches `ls -l`; `cat .env*` is about the operand. */
function withStarApart(words: readonly string[]): string[] {
  const last = words.at(-1) ?? "";
  return /^[\w-]+\*$/.test(last) ? [...words.slice(0, -1), last.slice(0, -1), "*"] : [...words];
}

function allowed(given: string[], probe: Probe): Translation {
  const words = withStarApart(given);
  const fixed = words.at(-1) === "*" ? words.slice(0, -1) : words;
  if (!/^[\w.+@/~-]+$/.test(fixed[0] ?? "") || fixed.some((word) => /[*$`|&;<>()\\]/.test(word)))
    return { note: "only a plain command, or one that ends in *, can be allowed without allowing more" };
  const [list, pattern] = ["commands.allow" as const, patternOf(words)];
  const found = probe.command({ [list]: [pattern] }, fixed.join(" "));
  const isMissed = !found || found.some(({ rule, index }) => rule === "commands.unlisted" && index === 0);
  return isMissed ? { note: "no pattern has the same meaning" } : { list, patterns: [pattern] };
}

/** Commands that the rule matches: with nothing for each wildcard, and with a word for it. */
function witnesses(words: readonly string[]): string[] {
  const [program = "", ...args] = words;
  const fill = (lone: string): string[] =>
    args.map((word) => (word === "*" ? lone : word.replace(/(?<=\/)\*+/g, "x").replaceAll("*", "")));
  return ["", "x"].map((lone) => [program.replaceAll("*", "") || "x", ...fill(lone)].join(" "));
}

/** Takes the narrowest pattern that is seen to stop what the rule stops, giving up words from the end. */
function restricted(kind: Kind, given: string[], probe: Probe): Translation {
  const list = `commands.${LIST_OF[kind]}` as const;
  const words = given.slice(
    Math.max(
      0,
      given.findIndex((word) => !ASSIGNMENT.test(word)),
    ),
  );
  if (words.some((word) => /^\d?[<>]/.test(word))) return { note: "a redirection needs a filesystem rule" };
  const pipe = words.indexOf("|");
  const samples = witnesses(words);
  const stops = (pattern: string): boolean =>
    samples.every((text) => probe.command({ [list]: [pattern] }, text)?.some(({ rule }) => rule === list));
  const inWord = words.some((word) => word !== "*" && word.includes("*"));

  const same = [
    ...new Set([words, withStarApart(words)].map((each) => patternOf(each.length > 1 ? each : [...each, "*"]))),
  ];
  const patterns = same.filter(stops);
  if (patterns.length > 0)
    return {
      list,
      patterns: patterns.slice(0, 1),
      note: inWord ? "this is narrower: a * stays within one operand or file name" : undefined,
    };
  for (let length = (pipe > 0 ? pipe : words.length) - 1; length > 0; length--) {
    const pattern = patternOf([...words.slice(0, length).filter((word, i) => i === 0 || word !== "*"), "*"]);
    if (pattern !== "*:*" && stops(pattern)) return { list, patterns: [pattern], note: "this is wider" };
  }
  return { note: "no pattern matches it" };
}

/** Translates the specifier of `Bash(…)`. */
export function commandRule(kind: Kind, specifier: string, probe: Probe): Translation {
  const words = [...(specifier.replace(/:\*$/, " *").match(WORD) ?? [])];
  return kind === "allow" ? allowed(words, probe) : restricted(kind, words, probe);
}
