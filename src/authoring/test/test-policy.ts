import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Place } from "../../gateway/place.js";
import { bundleOf } from "../../policy/cache.js";
import { openLayer } from "../../policy/layer.js";
import { loadPolicy, type Policy, policyOf } from "../../policy/policy.js";
import { runUnitTests } from "../../policy/rego/unit-tests.js";
import { createRedactor } from "../../redaction/redactor.js";
import { neverFired } from "./never-fired.js";
import { type Played, play } from "./play.js";
import type { Report, TestResult } from "./report.js";
import { readScenarios, type Scenario } from "./scenario-file.js";
import { createStage } from "./stage.js";
import { readSuite, type Suite } from "./suite.js";

export interface TestOptions {
  /** The layers above the policy, the base first. */
  base?: readonly string[];
  /** A warning fails the run. */
  strict?: boolean;
}

/** Scenarios change no file, so those with the same layout can share it. Each keeps its index. */
function byLayout(scenarios: readonly Scenario[]): Iterable<Map<number, Scenario>> {
  const groups = new Map<string, Map<number, Scenario>>();
  for (const [index, scenario] of scenarios.entries()) {
    const key = JSON.stringify(scenario.layout);
    groups.set(key, (groups.get(key) ?? new Map()).set(index, scenario));
  }
  return groups.values();
}

function playAll(scenarios: readonly Scenario[], policy: Policy): Played[] {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "gvagent-test-")));
  // Secrets are known by their formats alone, since the host's own differ from one machine to the next.
  const [stage, redactor] = [createStage(policy, folder), createRedactor([])];
  function placeFor({ layout, file, line }: Scenario): Place {
    try {
      return stage(layout);
    } catch (cause) {
      throw new Error(`${file}:${line}: ${(cause as Error).message}`, { cause });
    }
  }
  try {
    const played: Played[] = [];
    for (const group of byLayout(scenarios)) {
      let place: Place | undefined;
      for (const [index, scenario] of group) {
        place ??= placeFor(scenario);
        played[index] = play(scenario, place, redactor);
      }
    }
    return played;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function unitResults({ source: { folder, files }, units }: Suite): Promise<TestResult[]> {
  const results = await runUnitTests({ ...files, ...units }, { folder });
  return results.map(({ name, file, line, outcome, error }) => ({
    kind: "unit",
    name,
    file: join(folder, file),
    line,
    outcome,
    ...(error && { message: error }),
  }));
}

/** Lets opa start first, so that it compiles while the scenarios are parsed. */
async function scenariosOf({ source, scenarios }: Suite): Promise<Scenario[]> {
  await setImmediate();
  return Object.entries(scenarios).flatMap(([name, text]) => readScenarios(join(source.folder, name), text));
}

/** Throws if the policy or a test file is broken. Nothing is cached, recorded or executed. */
export async function testPolicy(path: string, { base = [], strict = false }: TestOptions = {}): Promise<Report> {
  const suite = readSuite(path);
  const { source } = suite;
  const [building, testing, reading] = [bundleOf(source, path), unitResults(suite), scenariosOf(suite)];
  // Each run of opa ends and clears up before a fault is thrown.
  await Promise.allSettled([building, testing, reading]);
  const [scenarios, bundle] = [await reading, await building];
  const own = await openLayer(bundle);
  // Where the policy lies on this machine is no part of a scenario.
  const policy = policyOf(base.length > 0 ? [...(await loadPolicy(base)).layers, own] : [own]);
  const units = await testing;
  const played = playAll(scenarios, policy);

  const tests = [...units, ...played.map(({ result }) => result)];
  const reasons = tests.flatMap((test) => test.reasons ?? []);
  const warnings = [...neverFired(source, bundle, reasons), ...played.flatMap((each) => each.warnings)];
  const counts = { pass: 0, fail: 0, error: 0, skip: 0 };
  for (const { outcome } of tests) counts[outcome]++;
  const none = tests.length === counts.skip && "there are no tests: add cases to a file named *.test.yaml";
  const fault = none || (strict && warnings.length > 0 && "there are warnings, and --strict is given");
  const ok = !fault && counts.fail + counts.error === 0;
  return { ok, path, policy: bundle.hash, counts, ...(fault && { fault }), tests, warnings };
}
