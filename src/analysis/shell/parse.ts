import { type ParsedScript, parse } from "unbash";
import type { Field } from "../field.js";
import { tooDeep, Unreadable } from "../limits.js";
import { mayBePosix } from "./dialect.js";
import { either, type Outcome, placeOf, type Scope } from "./scope.js";
import { forgetVariables, type State } from "./state.js";

/** More than the parser itself accepts. */
const RUNAWAY_DEPTH = 300;

function checkNesting({ errors }: ParsedScript): void {
  if (errors?.some(({ message }) => /depth|nesting/.test(message))) throw tooDeep();
}

/**
 * The parser rereads the rest of the text for each substitution that is left open. So where they seem to pile up,
 * the text up to that point is tried first.
 */
export function parseScript(text: string): ParsedScript {
  let depth = 0;
  for (const { 0: mark, index } of text.length > 4096 ? text.matchAll(/\$\(|\)/g) : []) {
    depth = mark === ")" ? Math.max(0, depth - 1) : depth + 1;
    if (depth < RUNAWAY_DEPTH) continue;
    checkNesting(parse(text.slice(0, index)));
    break;
  }
  return parse(text);
}

/**
 * The parser returns a partial tree for broken text, so an error anywhere refuses the whole command.
 * Bash finds an error in text that it is handed (`eval`, `sh -c`) only when it gets there, so the rest is still judged.
 */
export function checkSyntax(script: ParsedScript, scope: Scope): void {
  const error = script.errors?.[0];
  if (!error) return;
  checkNesting(script);
  const end = Math.min(error.pos + 1, scope.source.length);
  throw new Unreadable("syntax", error.message, placeOf({ pos: Math.max(0, end - 1), end }, scope));
}

/** Returns the error if the text is not valid. */
function walkText(code: Field, state: State, scope: Scope): Outcome | Unreadable {
  const { spend, scripts, walk } = scope.analysis;
  spend(code.text.length / 8);
  const script = scripts.get(code.text) ?? parseScript(code.text);
  scripts.set(code.text, script);
  try {
    return walk(script, [state], { ...scope, anchor: code.span, source: code.text, posix: mayBePosix(scope) });
  } catch (error) {
    if (error instanceof Unreadable && error.kind === "syntax") return error;
    throw error;
  }
}

/** Judges text that may or may not be what runs, so broken syntax in it proves nothing. */
export function tryText(code: Field, state: State, scope: Scope): void {
  walkText(code, state, { ...scope, optional: true });
}

/** Judges a value that is run as shell code. Of a value that is partly unknown, the known part is judged too. */
export function runText(code: Field, state: State, scope: Scope): Outcome {
  const { collector } = scope.analysis;
  if (code.from && scope.parent !== undefined) collector.feed(code.from, scope.parent);
  const origin = { span: code.span, command: scope.parent };
  if (!code.unknown) {
    const result = walkText(code, state, scope);
    if (!(result instanceof Unreadable)) return result;
    collector.unknown("syntax", code.text, result.message, origin);
    return either(state);
  }
  collector.unknown("program", code.text, "the shell code is known only at run time", origin);
  if (/^[^$`{]/.test(code.text)) tryText(code, forgetVariables(state), scope);
  return either(forgetVariables(state));
}
