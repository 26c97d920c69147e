import { describe, expect, test } from "vitest";
import { loadBuiltins } from "../../../src/policy/rego/builtins/registry.js";
import { compileRules } from "../../../src/policy/rego/compile.js";
import { loadRules } from "../../../src/policy/rego/evaluate.js";
import { metered } from "../../../src/policy/rego/fuel.js";
import { instantiate } from "../../../src/policy/rego/instance.js";
import { loadModule } from "../../../src/policy/rego/module.js";
import { createQuickRun, PAUSE_RUNS } from "../../../src/policy/rego/quick-run.js";
import { sized } from "../../../src/policy/rego/wasm-binary.js";
import { rules } from "./support.js";

const LOOP = [0x03, 0x40, 0x0c, 0, 0x0b];

/** A module of one function, which is exported under these names and may be its start function. */
function moduleOf(code, { names = [], start = false } = {}) {
  const section = (id, ...content) => [id, ...sized(content)];
  return Uint8Array.from([
    ...[0, 97, 115, 109, 1, 0, 0, 0],
    ...section(1, 1, 0x60, 0, 0),
    ...section(3, 1, 0),
    ...section(5, 1, 0, 1),
    ...section(6, 0),
    ...section(7, names.length, ...names.flatMap((name) => [...sized(Buffer.from(name)), 0, 0])),
    ...(start ? section(8, 0) : []),
    ...section(10, 1, ...sized([0, ...code, 0x0b])),
  ]);
}

test.each([{ start: true }, { names: ["unsorted_next", "builtins"] }])(
  "a module that loops as it loads is refused: %j",
  async (options) => {
    await expect(loadRules(moduleOf(LOOP, options))).rejects.toThrow("load Rego: the rules ran for more than 750 ms");
  },
);

describe("a metered module", () => {
  const run = (code, fuel) =>
    new WebAssembly.Instance(new WebAssembly.Module(metered(moduleOf(code, { names: ["f"] }), fuel))).exports.f();

  test.each([
    ["a loop", LOOP],
    ["a loop by a table", [0x03, 0x40, 0x41, 0, 0x0e, 1, 0, 0, 0x0b]],
    ["a loop after a float that holds opcodes", [0x43, 0x0b, 0x03, 0x41, 0xff, 0x1a, ...LOOP]],
    ["a loop that grows the memory", [0x03, 0x40, 0x41, 0, 0x40, 0, 0x1a, 0x0c, 0, 0x0b]],
    ["recursion", [0x10, 0]],
  ])("traps in %s", (_name, code) => expect(() => run(code, 10_000)).toThrow("unreachable"));

  test("pays for the length of its code", () => {
    expect(run(Array(50).fill(0x01), 100)).toBeUndefined();
    expect(() => run(Array(100).fill(0x01), 100)).toThrow("unreachable");
  });

  test("is not made of code that fills memory", () => {
    expect(metered(moduleOf([0x41, 0, 0x41, 0, 0x41, 0, 0xfc, 11, 0]), 100)).toBeUndefined();
  });
});

describe("once runs are quick", async () => {
  const { wasm } = await compileRules(
    rules(`import data.gvagent.lib
      label contains sprintf("%v", [[lower(t) | some t in {input.tool, "B"}]])
      label contains "path" if lib.path_matches("/w/**/*.ts", input.tool)
      label contains "loop" if { n := input.request.loop; some a in n; some b in n; some c in n; some d in n; a == b; c == d; d == -1 }
      label contains "glob" if glob.match(input.request.glob, [], "a")
      label contains "regex" if regex.match(input.request.regex, "a")
      label contains one if one := two
      two := n if some n in input.request.two`),
  );
  const LOOPING = { request: { loop: Array.from({ length: 1000 }, (_, index) => index) } };
  const { builtinNames } = instantiate(new WebAssembly.Module(wasm), wasm.length, () => {});
  const createBuiltins = await loadBuiltins(builtinNames);

  /** A busy machine can make any one attempt give up. */
  function attempts(input) {
    const quickRun = createQuickRun(wasm, createBuiltins);
    return Array.from({ length: 6 * PAUSE_RUNS }, () => quickRun(JSON.stringify(input), "{}")).filter(Boolean);
  }

  test.each([{ tool: "/w/a/B.ts" }, { tool: "é", request: { regex: "^a" } }])(
    "%j has the same value",
    async (input) => {
      expect(attempts(input).at(-1)).toEqual({ value: (await loadModule(wasm)).run(input) });
    },
  );

  test.each([
    ["a loop", LOOPING],
    ["a glob", { request: { glob: "*" } }],
    ["a counted repeat", { request: { regex: "a{1}" } }],
    ["a long operand", { tool: "a".repeat(5000) }],
    ["a fault", { request: { two: ["a", "b"] } }],
  ])("%s is left to the time limit", (_name, input) => expect(attempts(input)).toEqual([]));

  test("the limits and the messages are the same", async () => {
    const { evaluate } = await loadRules(wasm);
    const warmUp = () => {
      for (let count = 0; count < 2 * PAUSE_RUNS; count++)
        expect(evaluate({ tool: "A" }).label).toEqual(['["a", "b"]']);
    };
    warmUp();
    expect(() => evaluate(LOOPING)).toThrow("ran for more than 750 ms");
    warmUp();
    expect(() => evaluate({ request: { two: ["a", "b"] } })).toThrow(/^rules.rego:9: conflict/);
    warmUp();
    expect(evaluate({ request: { glob: "*" } }).label).toContain("glob");
  });
});
