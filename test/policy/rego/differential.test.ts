// Every allowed built-in answers as under `opa eval`. SEED picks other cases.
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildModule } from "../../../src/policy/rego/build.js";
import { allowedBuiltins } from "../../../src/policy/rego/capabilities.js";
import { loadModule } from "../../../src/policy/rego/module.js";
import { OPERANDS, operandsOf } from "./operands.js";
import { opaEval } from "./support.js";

const CASES_EACH = 100;
/** Syntax, or removed by the compiler. language.test.ts covers them. */
const NOT_CALLED = ["assign", "eq", "print", "internal.print", "rego.metadata.chain", "rego.metadata.rule"];

const SPELLINGS = {
  walk: (operand) => `[pair | walk(${operand}, pair)]`,
  "internal.template_string": (operand) => `$"<{${operand}}>"`,
};

/** Rego has no recursion, so each depth has its own decoder. */
function decoder(depth) {
  const inner = (item) => (depth === 0 ? item : `decode${depth - 1}(${item})`);
  return `decode${depth}(x) := [${inner("item")} | some item in x] if is_array(x)
    else := {${inner("item")} | some item in x.set} if x.set
    else := {${inner("pair[0]")}: ${inner("pair[1]")} | some pair in x.pairs} if x.pairs
    else := json.unmarshal(x.number) if x.number
    else := x`;
}

function call(builtin) {
  const operands = fc.sample(OPERANDS[builtin], 1)[0].map((_, index) => `object.get(given, "${index}", 0)`);
  const expression = SPELLINGS[builtin]?.(operands[0]) ?? `${builtin}(${operands})`;
  return `apply("${builtin}", given, _) := ${expression}`;
}

const SOURCE = `package cases
${[0, 1, 2, 3].map(decoder).join("\n")}
${Object.keys(OPERANDS).map(call).join("\n")}
answers := [answer |
  some place, [builtin, operands] in input.request.cases
  given := {format_int(index, 10): decode3(operand) | some index, operand in operands}
  # The place keeps OPA from reusing the answer for equal operands that are written differently, as 1 and 1.0.
  answer := [[type_name(result), sprintf("%v", [result])] | result := apply(builtin, given, place)]
]`;

test("there are cases for every allowed built-in", () => {
  const allowed = allowedBuiltins().builtins.map(({ name }) => name);
  expect([...Object.keys(OPERANDS), ...NOT_CALLED].sort()).toEqual(allowed.sort());
});

test("built-ins give OPA's answers", async () => {
  const cases = Object.keys(OPERANDS).flatMap((builtin) =>
    fc.sample(operandsOf(builtin), CASES_EACH).map((operands) => [builtin, operands]),
  );
  const files = { "cases_test.rego": SOURCE };
  const [expected, { wasm }] = await Promise.all([
    opaEval(files, "data.cases.answers", { request: { cases } }),
    buildModule(files, "answer := data.cases.answers", {}),
  ]);
  const module = await loadModule(wasm);
  const answerTo = (one) => {
    try {
      return JSON.stringify(module.run({ request: { cases: [one] } })[0]);
    } catch (error) {
      return error.message;
    }
  };
  const differences = cases
    .map((one, index) => ({ call: JSON.stringify(one), ours: answerTo(one), opa: JSON.stringify(expected[index]) }))
    .filter(({ ours, opa }) => ours !== opa && !/^sprintf: %.* is not supported for (float64|\*big.Int)/.test(ours));
  expect(differences.slice(0, 20)).toEqual([]);
  const answered = new Set(cases.filter((_, index) => expected[index].length > 0).map(([builtin]) => builtin));
  expect([...answered]).toEqual(Object.keys(OPERANDS));
});
