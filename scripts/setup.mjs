// Installs what is missing to run gvagent (no flag), to test it (--test) or to time it (--bench).
// It runs before `npm ci`, so it and scripts/setup/ use only Node's standard library.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ensureClients } from "./setup/clients.mjs";
import { NEEDS } from "./setup/needs.mjs";
import { ensureNodeModules } from "./setup/node-modules.mjs";
import { isPresent } from "./setup/programs.mjs";
import { installSystemPackages } from "./setup/system-packages.mjs";
import { installTool } from "./setup/tools.mjs";

try {
  const { values } = parseArgs({ options: { test: { type: "boolean" }, bench: { type: "boolean" } } });
  const missing = [...new Set(["run", ...Object.keys(values)].flatMap((group) => NEEDS[group]))].filter(
    (need) => !isPresent(need),
  );
  await installSystemPackages(missing.filter((need) => need.apt));
  for (const need of missing.filter((need) => need.conda || need.unpack)) await installTool(need);
  const absent = missing.filter((need) => !isPresent(need)).map((need) => need.program);
  if (absent.length > 0) throw new Error(`installed, but still not found on PATH: ${absent.join(", ")}`);
  ensureNodeModules(fileURLToPath(new URL("..", import.meta.url)));
  if (values.test) ensureClients();
} catch (error) {
  console.error(`setup: ${error.message}`);
  process.exitCode = 2;
}
