import type { Span } from "../facts.js";
import { unknownField } from "../field.js";
import { judgeVariable } from "../programs/environment.js";
import { evaluateArithmeticText } from "./arithmetic.js";
import type { Expansion } from "./pieces.js";
import { mayDrop } from "./scope.js";
import { assign, isNumeric, MAX_VARIABLES, type Variable, withOption } from "./state.js";

/** Assigns a variable, and judges it if it is one that changes what programs run. */
export function setVariable(name: string, value: Variable, span: Span, expansion: Expansion): void {
  const { state, scope } = expansion;
  const first = value.items?.[0];
  const before = state.variables.get(name);
  if (isNumeric(name) || (before?.special && !before.unscoped)) {
    for (const item of value.items ?? [unknownField(name, span)]) evaluateArithmeticText(item, expansion);
  }
  if (before?.special && !before.unscoped) mayDrop(state, scope);
  judgeVariable(name, first, span, expansion.state, scope);
  expansion.state = assign(expansion.state, name, value);
  checkRoom(name, span, expansion);
  if (name === "GLOBIGNORE") {
    expansion.state = withOption(withOption(expansion.state, "dotglob", true), "uncertain", true);
  }
}

/** Exported and read-only variables cannot be forgotten without a trace. */
export function checkRoom(name: string, span: Span, { state, scope }: Expansion): void {
  scope.analysis.spend(state.variables.size / 256);
  if (state.variables.size <= MAX_VARIABLES || state.variables.has(name)) return;
  const reason = `analysis follows no more than ${MAX_VARIABLES} exported variables`;
  scope.analysis.collector.unknown("code", name, reason, { span });
}
