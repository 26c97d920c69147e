import { buildModule, type CompileOptions } from "./build.js";
import { type GuardedModule, loadModule } from "./module.js";
import { RegoError, reportedFrom } from "./problems.js";
import type { Definition } from "./references.js";
import { isTestFile, regoSources, type Sources } from "./sources.js";

export interface UnitTestResult {
  name: string;
  file: string;
  line: number;
  /** A rule named `todo_test_…` is skipped. */
  outcome: "pass" | "fail" | "error" | "skip";
  /** Why it failed, or what was thrown. */
  error?: string;
}

function testsAmong(definitions: Definition[]): Definition[] {
  return definitions.filter(({ file, name }) => isTestFile(file) && /(^|\.)(todo_)?test_/.test(name));
}

/** Either fault would let a failing case hide behind a passing one. */
function refuseMergedTests(tests: Definition[]): void {
  const firsts = new Map(tests.toReversed().map((test) => [String(test.path), test]));
  const problems = tests.flatMap((test) => {
    const { file, line, name, rule, path } = test;
    const first = firsts.get(String(path)) ?? test;
    if (first !== test) return [{ file, line, message: `${name} is already defined at ${first.file}:${first.line}` }];
    const isPlain = rule.head.ref.length === 1 && !rule.head.key && !rule.head.args;
    return isPlain
      ? []
      : [{ file, line, message: `write a test as \`test_name if …\`, with \`every\` for many cases` }];
  });
  if (problems.length > 0) throw new RegoError(problems);
}

/** The test to run is chosen through `data`, which leaves `input` undefined as under `opa test`. */
function entryFor(definitions: Definition[]): string {
  const tests = testsAmong(definitions);
  refuseMergedTests(tests);
  const branches = tests.map(({ path }, index) => {
    const reference = path.slice(1).map((name) => `[${JSON.stringify(name)}]`);
    return `answer := x if { data.gvagent.selected == ${index}; x := data${reference.join("")} }`;
  });
  return ["default answer := false", ...branches].join("\n");
}

function outcomeOf(module: GuardedModule, selected: number): Pick<UnitTestResult, "outcome" | "error"> {
  try {
    const value = module.run(undefined, { gvagent: { selected } });
    if (value === true) return { outcome: "pass" };
    const error =
      value === false ? "an expression is false or undefined" : `its value is ${JSON.stringify(value)}, not true`;
    return { outcome: "fail", error };
  } catch (error) {
    return { outcome: "error", error: (error as Error).message };
  }
}

/** Runs the `test_…` rules of the `_test.rego` files as production runs rules. Rego at fault is a `RegoError`. */
export async function runUnitTests(files: Sources, options: CompileOptions = {}): Promise<UnitTestResult[]> {
  if (!Object.keys(files).some(isTestFile)) return [];
  const { wasm, definitions } = await reportedFrom(options.folder ?? "", () =>
    buildModule(regoSources(files, { tests: true }), entryFor, options),
  );
  const module = await loadModule(wasm);
  return testsAmong(definitions).map(({ name, file, line }, index) => ({
    name,
    file,
    line,
    ...(name.startsWith("todo_") ? { outcome: "skip" } : outcomeOf(module, index)),
  }));
}
