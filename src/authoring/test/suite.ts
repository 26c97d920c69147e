import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isTestFile } from "../../policy/rego/sources.js";
import { listFolder, type PolicySource, readBytes, readSource, textOf } from "../../policy/source.js";

const SCENARIO_FILE = /^[^.].*\.test\.ya?ml$/s;
const MAX_TEST_BYTES = 8 * 2 ** 20;

/** A policy's files, and its tests' by path within the same folder. */
export interface Suite {
  source: PolicySource;
  scenarios: Record<string, string>;
  units: Record<string, string>;
}

function readTests(folder: string, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      const file = join(folder, name);
      const bytes = readBytes(file);
      if (bytes.length > MAX_TEST_BYTES) throw new Error(`${file}: a test file may hold at most 8 MiB; split it`);
      return [name, textOf(bytes)];
    }),
  );
}

/** A folder's tests lie anywhere in it. A guardrails file has no Rego, and its scenarios lie beside it. */
export function readSuite(path: string): Suite {
  if (/\.test\.ya?ml$/.test(path)) throw new Error(`${path}: name the policy, not its test file`);
  const source = readSource(path);
  if (source.bundle) throw new Error(`${path}: a bundle holds no tests; name the folder that it was built from`);
  const { folder } = source;
  const isFolder = statSync(path).isDirectory();
  const names = isFolder ? listFolder(folder) : readdirSync(folder).sort();
  const scenarios = names.filter((name) => SCENARIO_FILE.test(name));
  const units = isFolder ? names.filter(isTestFile) : [];
  return { source, scenarios: readTests(folder, scenarios), units: readTests(folder, units) };
}
