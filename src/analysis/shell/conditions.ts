import type { TestExpression } from "unbash";
import { checkEvaluated, evaluateArithmeticText } from "./arithmetic.js";
import { reportUnrecognised } from "./parser-gaps.js";
import type { Expansion } from "./pieces.js";
import { expandValue } from "./words.js";

const NUMERIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** `[[ … ]]` opens no file, but its words can run commands. */
export function expandCondition(root: TestExpression, expansion: Expansion): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    switch (node.type) {
      case "TestUnary": {
        const operand = expandValue(node.operand, expansion);
        if (node.operator === "-v") checkEvaluated(operand, expansion.scope);
        break;
      }
      case "TestBinary":
        for (const word of [node.left, node.right]) {
          const side = expandValue(word, expansion);
          if (NUMERIC_TEST.test(node.operator)) evaluateArithmeticText(side, expansion);
        }
        break;
      case "TestLogical":
        for (const operand of node.operands.toReversed()) pending.push(operand);
        break;
      case "TestNot":
        pending.push(node.operand);
        break;
      case "TestGroup":
        pending.push(node.expression);
        break;
      default:
        reportUnrecognised(node, expansion.scope);
    }
  }
}
