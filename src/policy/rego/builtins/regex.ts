import { RE2JS, RE2JSSyntaxException } from "re2js";
import type { Value } from "../value.js";
import { type Builtins, cached, checkSize, fail, integer, text } from "./operands.js";

/** Start and end of the match, then of each group; -1 for a group that took no part. */
type Match = number[];

/** Quoted text, escapes and classes are matched only to be passed over. */
const NAMED_GROUP = /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]?|\(\?P?<(\w+)>/gs;
const REFERENCE = /\$(?:(\$)|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

/** Go lets groups share a name and re2js does not, so each name is given its place in the pattern. */
function withDistinctNames(pattern: string): string {
  return pattern.replace(NAMED_GROUP, (all, name, at) => (name ? `(?P<${name}_${at}>` : all));
}

export function compilePattern(pattern: string): RE2JS | Error {
  try {
    return RE2JS.compile(withDistinctNames(pattern));
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return error;
    throw error;
  }
}

function matchesOf(regex: RE2JS, whole: string, limit = -1): Match[] {
  return (limit === 0 ? [] : regex.re2().findAllSubmatchIndex(whole, limit)) ?? [];
}

function groupOf(whole: string, match: Match, group: number): string {
  const [start = -1, end] = match.slice(group * 2);
  return start < 0 ? "" : whole.slice(start, end);
}

function submatches(regex: RE2JS, whole: string, limit: number): string[][] {
  let size = 0;
  return matchesOf(regex, whole, limit).map((match) =>
    Array.from({ length: match.length / 2 }, (_, group) => {
      const found = groupOf(whole, match, group);
      size = checkSize(size + found.length);
      return found;
    }),
  );
}

function replace(regex: RE2JS, whole: string, template: string): string {
  const named = Object.entries(regex.namedGroups()).map(([name, group]) => ({
    name: name.replace(/_\d+$/, ""),
    group,
  }));
  let [result, copied, size] = ["", 0, whole.length];
  for (const match of matchesOf(regex, whole)) {
    const expanded = template.replace(REFERENCE, (_all, dollar, bare, braced) => {
      const name = bare ?? braced;
      const group = /^(0|[1-9]\d{0,7})$/.test(name)
        ? Number(name)
        : named.find((one) => one.name === name && match[one.group * 2] !== -1)?.group;
      const found = dollar ?? (group === undefined ? "" : groupOf(whole, match, group));
      size = checkSize(size + found.length);
      return found;
    });
    size = checkSize(size + template.length);
    result += whole.slice(copied, match[0]) + expanded;
    copied = match[1] ?? 0;
  }
  return result + whole.slice(copied);
}

/** An empty match at either end of the text separates nothing. */
function split(regex: RE2JS, whole: string): string[] {
  if (whole === "" && regex.pattern() !== "") return [""];
  const parts: string[] = [];
  let [from, lastStart] = [0, 0];
  for (const [start = 0, end = 0] of matchesOf(regex, whole)) {
    if (end > 0) parts.push(whole.slice(from, start));
    [from, lastStart] = [end, start];
  }
  return lastStart === whole.length ? parts : [...parts, whole.slice(from)];
}

/** Literal text with regular expressions between delimiters, which may nest. */
function templateParts(template: string, open: string, close: string): { literal: string; pattern?: string }[] {
  if (!/^[\0-\x7f]{2}$/.test(open + close) || !open || !close) fail();
  const parts = [];
  let [depth, from, start] = [0, 0, 0];
  for (let at = 0; at < template.length; at++) {
    if (template[at] === open) {
      if (depth++ === 0) start = at;
    } else if (template[at] === close && --depth <= 0) {
      if (depth < 0) fail();
      parts.push({ literal: template.slice(from, start), pattern: template.slice(start + 1, at) });
      from = at + 1;
    }
  }
  return depth === 0 ? [...parts, { literal: template.slice(from) }] : fail();
}

export function create(): Builtins {
  const compiled = cached(compilePattern);
  const regexOf = (pattern: Value) => {
    const regex = compiled(text(pattern));
    return regex instanceof RE2JS ? regex : fail();
  };
  return {
    "regex.is_valid": (pattern) => typeof pattern === "string" && compiled(pattern) instanceof RE2JS,
    "regex.match": (pattern, whole) => regexOf(pattern).test(text(whole)),
    "regex.find_n": (pattern, whole, limit) =>
      matchesOf(regexOf(pattern), text(whole), integer(limit)).map((match) => groupOf(text(whole), match, 0)),
    "regex.find_all_string_submatch_n": (pattern, whole, limit) =>
      submatches(regexOf(pattern), text(whole), integer(limit)),
    "regex.replace": (whole, pattern, template) => replace(regexOf(pattern), text(whole), text(template)),
    "regex.split": (pattern, whole) => split(regexOf(pattern), text(whole)),
    "regex.template_match": (template, whole, open, close) => {
      const parts = templateParts(text(template), text(open), text(close)).map(
        ({ literal, pattern }) =>
          RE2JS.quote(literal) + (pattern !== undefined && regexOf(`^${pattern}$`) ? `(${pattern})` : ""),
      );
      return regexOf(`^${parts.join("")}$`).test(text(whole));
    },
  };
}
