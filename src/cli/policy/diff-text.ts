import type { Diff, Group } from "../../authoring/diff/diff.js";
import type { Sample } from "../../authoring/history/sample.js";
import { printable } from "../terminal-text.js";

/** A comment on a GitHub pull request holds 65,536 characters. */
const MAX_MARKDOWN = 60_000;
const UNCERTAIN = "Not certain, because the findings depended on a redacted secret";

function calls(count: number): string {
  return `${count} ${count === 1 ? "call" : "calls"}`;
}

function summary({ decisions, loosened, tightened }: Diff): string {
  if (loosened + tightened === 0) return `No change in ${calls(decisions)}.`;
  return `${loosened + tightened} of ${calls(decisions)} changed: ${loosened} loosened, ${tightened} tightened.`;
}

function heading({ direction, from, to, rule, pattern, count }: Group, quote: (text: string) => string): string {
  return `${direction}, ${from} → ${to}: ${quote(rule)}${pattern ? ` ${quote(pattern)}` : ""} (${calls(count)})`;
}

export function diffText(diff: Diff): string[] {
  const { groups, uncertain, notes } = diff;
  const block = (title: string, examples: Sample[]): string[] => [
    "",
    title,
    ...examples.map(({ seq, call }) => `  seq ${seq}  ${call}`),
  ];
  return [
    summary(diff),
    ...groups.flatMap((group) => block(heading(group, String), group.examples)),
    ...(uncertain.count > 0 ? block(`${UNCERTAIN} (${calls(uncertain.count)})`, uncertain.examples) : []),
    ...notes.flatMap((note) => ["", `Note: ${note}`]),
  ].map(printable);
}

/** A code span on one line, with more backticks around it than any run in it. Nothing in one is markup. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  return `${fence} ${printable(text)} ${fence}`;
}

export function diffMarkdown(diff: Diff): string[] {
  const { groups, uncertain, notes } = diff;
  const block = (title: string, examples: Sample[]): string =>
    [`\n### ${title}\n`, ...examples.map(({ seq, call }) => `- seq ${seq}: ${code(call)}`)].join("\n");
  let room = MAX_MARKDOWN;
  const shown = groups
    .map((group) => block(heading(group, code), group.examples))
    .filter((text) => {
      room -= text.length;
      return room >= 0;
    });
  const rest = groups.length - shown.length;
  return [
    `## Policy diff\n\n${summary(diff)}`,
    ...shown,
    ...(rest > 0 ? [`\n${rest} more groups do not fit. \`--format text\` lists them.`] : []),
    ...(uncertain.count > 0 ? [block(`${UNCERTAIN} (${calls(uncertain.count)})`, uncertain.examples)] : []),
    // A policy's error can quote a call.
    ...notes.map((note) => `\n> ${/^[\w ,.:;']*$/.test(note) ? note : code(note)}`),
  ];
}
