import type { ArithmeticExpression, ParsedScript, WordPart } from "unbash";
import { type Field, isInteger, knownStart, unknownField } from "../field.js";
import { judgeVariable } from "../programs/environment.js";
import { reportUnrecognised } from "./parser-gaps.js";
import type { Expansion } from "./pieces.js";
import { mayDrop, placeOf, type Scope } from "./scope.js";
import { assign, isNumeric, knownValue } from "./state.js";

const NAME = /(?<![\w#])[A-Za-z_]\w*/g;
const PLAIN_NAME = /^[A-Za-z_]\w*$/;
const OPERAND = /^(?:0|[1-9]\d*|[A-Za-z_]\w*)$/;
const OCTAL_FREE = /^(?:0?|[1-9]\d*)$/;
const ASSIGNS = /\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=/;

/**
 * Bash expands the subscripts in text that it takes as a name or as arithmetic, so `a[$(cmd)]` runs `cmd`.
 * A value from outside the command is trusted like a script file; one that the command may have spelt is not.
 */
export function checkEvaluated(field: Field, { analysis }: Scope): void {
  const origin = { span: field.span };
  const open = field.unknown && !field.unknown.number;
  if (/\$[({]|`/.test(knownStart(field)) || (open && analysis.hasSubscriptCode())) {
    analysis.collector.unknown("program", field.text, "a subscript that the shell evaluates can run a command", origin);
  } else if (open) {
    analysis.collector.unknown("script", field.text, "the shell evaluates a value that is not read", origin);
  }
}

/** Text used as an arithmetic expression: its variables are evaluated in turn, and it may assign them. */
export function evaluateArithmeticText(field: Field, expansion: Expansion, assigns = false): void {
  const { span } = field;
  const { scope } = expansion;
  const pending = [field];
  const seen = new Set<string>();
  for (let next = pending.pop(); next; next = pending.pop()) {
    checkEvaluated({ ...next, span }, scope);
    const valid = next === field ? (assigns ? PLAIN_NAME : OPERAND).test(next.text) : OCTAL_FREE.test(next.text);
    if (!valid && !next.unknown?.number) mayDrop(expansion.state, scope);
    // The substitutions in an unknown word have been judged as commands.
    const text = next.unknown ? next.text.replace(/\$\([^()]*|`[^`]*`|\$\{?\w+/g, "0") : next.text;
    const changes = (assigns && seen.size === 0) || ASSIGNS.test(text);
    for (const name of text.match(NAME) ?? []) {
      const { items, array } = expansion.state.variables.get(name) ?? {};
      scope.analysis.spend(0.25 + (items?.length ?? 0) / 16);
      if (!seen.has(name) && items) for (const item of items) pending.push(item);
      else if (!seen.has(name) && !changes && !isNumeric(name)) checkEvaluated(unknownField(name, span), scope);
      else if (!items && scope.analysis.hasSubscriptCode()) checkEvaluated(unknownField(name, span), scope);
      if (!items) mayDrop(expansion.state, scope);
      seen.add(name);
      if (!changes) continue;
      // A branch of the expression may leave the old value in place.
      const number = !array && (items?.every(isInteger) ?? false);
      const value = { text: `$${name}`, span, unknown: { prefix: "", many: false, number } };
      judgeVariable(name, value, span, expansion.state, scope);
      expansion.state = assign(expansion.state, name, { items: number ? [value] : undefined });
    }
  }
}

export interface ArithmeticExpanders {
  parts(parts: readonly WordPart[]): Field;
  script(script: ParsedScript | undefined, node: { pos: number; end: number }): void;
}

export function evaluateArithmetic(
  root: ArithmeticExpression | undefined,
  expansion: Expansion,
  expand: ArithmeticExpanders,
): void {
  // `i = 0` leaves a number whatever `i` was.
  if (root?.type === "ArithmeticBinary" && root.operator === "=" && root.left.type === "ArithmeticWord") {
    const name = root.left.value;
    const counts = PLAIN_NAME.test(name) && root.right.type === "ArithmeticWord" && /^\d+$/.test(root.right.value);
    if (counts) expansion.state = assign(expansion.state, name, knownValue("0"));
  }
  const pending: [ArithmeticExpression, assigned: boolean][] = root ? [[root, false]] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, assigned] = next;
    const span = placeOf(node, expansion.scope);
    switch (node.type) {
      case "ArithmeticBinary":
        if (/^(?:[/%]|\*\*)/.test(node.operator)) mayDrop(expansion.state, expansion.scope);
        pending.push([node.left, ASSIGNS.test(node.operator)], [node.right, false]);
        break;
      case "ArithmeticUnary":
        pending.push([node.operand, ASSIGNS.test(node.operator)]);
        break;
      case "ArithmeticTernary":
        pending.push([node.alternate, false], [node.consequent, false], [node.test, false]);
        break;
      case "ArithmeticGroup":
        pending.push([node.expression, assigned]);
        break;
      case "ArithmeticCommandExpansion":
        expand.script(node.script, node);
        evaluateArithmeticText(unknownField("$(…)", span), expansion);
        break;
      case "ArithmeticWord": {
        const field = node.parts ? expand.parts(node.parts) : { text: node.value, span };
        evaluateArithmeticText({ ...field, span }, expansion, assigned);
        break;
      }
      default:
        reportUnrecognised(node, expansion.scope);
    }
  }
}
