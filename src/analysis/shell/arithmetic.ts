import type { ArithmeticExpression, ParsedScript, WordPart } from "unbash";
import { type Field, unknownField } from "../field.js";
import type { Expansion } from "./pieces.js";
import { placeOf } from "./scope.js";
import { assign } from "./state.js";

const NAME = /[A-Za-z_]\w*/g;
const ASSIGNS = /\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=/;

/** Bash expands the subscript of a name that it is given as text, so `a[$(cmd)]` runs `cmd`. */
export function checkEvaluated(field: Field, { scope }: Pick<Expansion, "scope">): void {
  const subscript = field.text.indexOf("[");
  if (subscript < 0 || !/\$\(|`/.test(field.text.slice(subscript))) return;
  const reason = "a subscript that the shell evaluates runs a command";
  scope.analysis.collector.unknown("program", field.text, reason, { span: field.span });
}

/** Text used as an arithmetic expression: its variables are evaluated in turn, and it may assign them. */
export function evaluateArithmeticText(field: Field, expansion: Expansion, assigns = false): void {
  const pending = [field.text];
  const seen = new Set<string>();
  for (let text = pending.pop(); text !== undefined; text = pending.pop()) {
    checkEvaluated({ ...field, text }, expansion);
    const changes = (assigns && seen.size === 0) || ASSIGNS.test(text);
    for (const name of text.match(NAME) ?? []) {
      expansion.scope.analysis.spend(0.25);
      const items = expansion.state.variables.get(name)?.items;
      if (!seen.has(name)) for (const item of items ?? []) if (!item.unknown) pending.push(item.text);
      seen.add(name);
      if (changes) expansion.state = assign(expansion.state, name, { items: [unknownField(`$${name}`, field.span)] });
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
  const pending: [ArithmeticExpression, assigned: boolean][] = root ? [[root, false]] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, assigned] = next;
    const span = placeOf(node, expansion.scope);
    switch (node.type) {
      case "ArithmeticBinary":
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
        break;
      case "ArithmeticWord": {
        const field = node.parts ? expand.parts(node.parts) : { text: node.value, span };
        // The substitutions of an unknown word have been judged as commands; what is left is its name.
        const text = field.unknown ? field.unknown.prefix : field.text;
        evaluateArithmeticText({ text, span }, expansion, assigned);
        break;
      }
      default:
        expansion.scope.analysis.collector.unknown("program", "((…))", "this syntax is not recognised", { span });
    }
  }
}
