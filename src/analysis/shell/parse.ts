import { type ParsedScript, parse } from "unbash";
import type { Field } from "../field.js";
import { Unreadable } from "../limits.js";
import { either, type Outcome, placeOf, type Scope } from "./scope.js";
import { forgetVariables, type State } from "./state.js";

/** The parser returns a partial tree for broken text, in nested scripts too. Judging that would miss commands. */
export function checkSyntax(script: ParsedScript, scope: Scope): void {
  const error = script.errors?.[0];
  if (!error) return;
  const span = placeOf({ pos: error.pos, end: error.pos + 1 }, scope);
  throw new Unreadable(/depth|nesting/.test(error.message) ? "limit" : "syntax", error.message, span);
}

function walkText(code: Field, state: State, scope: Scope): Outcome {
  scope.analysis.spend(code.text.length / 8);
  return scope.analysis.walk(parse(code.text), [state], { ...scope, anchor: code.span });
}

/** Judges text that may or may not be what runs, so broken syntax in it proves nothing. */
export function tryText(code: Field, state: State, scope: Scope): void {
  try {
    walkText(code, state, scope);
  } catch (error) {
    if (!(error instanceof Unreadable && error.kind === "syntax")) throw error;
  }
}

/** Judges a value that is run as shell code. Of a value that is partly unknown, the known part is judged too. */
export function runText(code: Field, state: State, scope: Scope): Outcome {
  const { collector } = scope.analysis;
  if (code.from && scope.parent !== undefined) collector.feed(code.from, scope.parent);
  if (!code.unknown) return walkText(code, state, scope);
  const origin = { span: code.span, command: scope.parent };
  collector.unknown("program", code.text, "the shell code is known only at run time", origin);
  if (/^[^$`{]/.test(code.text)) tryText(code, forgetVariables(state), scope);
  return either(forgetVariables(state));
}
