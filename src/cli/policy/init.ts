import { quote } from "shell-quote";
import type { Imported } from "../../authoring/init/claude.js";
import { initPolicy, type Preset } from "../../authoring/init/init.js";
import { print, printableJson } from "../audit/output.js";
import { printable } from "../terminal-text.js";

function listed(title: string, rules: Imported[]): string[] {
  const line = ({ kind, rule, list, patterns = [], note }: Imported): string =>
    `  ${kind} ${rule}${list ? ` → ${list} ${patterns.join(", ")}` : ""}: ${note}`;
  return rules.length === 0 ? [] : ["", title, ...rules.map(line)];
}

function importLines(imported: Imported[]): string[] {
  const [carried, left] = [imported.filter(({ list }) => list), imported.filter(({ list }) => !list)];
  const restricts = ({ kind }: Imported): boolean => kind === "deny" || kind === "ask";
  return [
    `Carried over ${carried.length} of ${imported.length} Claude Code rules.`,
    ...listed(
      "WARNING: these restrictions are NOT in the policy. Write them as guardrails or Rego:",
      left.filter(restricts),
    ),
    ...listed(
      "Carried over with a difference:",
      carried.filter(({ note }) => note),
    ),
    ...listed(
      "Not carried over:",
      left.filter((rule) => !restricts(rule)),
    ),
  ];
}

export async function init(preset: Preset, dir: string, flags: { fromClaude?: string; json?: boolean }): Promise<void> {
  const result = await initPolicy({ preset, dir, fromClaude: flags.fromClaude });
  if (flags.json) return print([printableJson(JSON.stringify(result))]);
  const { files, registries, imported, notes } = result;
  await print(
    [
      `Wrote the ${preset} policy to ${dir}:`,
      ...files.map((name) => `  ${name}`),
      ...(registries.length > 0 ? [`Allowed from your npm and pip settings: ${registries.join(", ")}`] : []),
      ...(imported.length > 0 ? importLines(imported) : []),
      "",
      ...notes,
      `Next: gvagent policy test ${quote([dir])}`,
      `Then: gvagent exec --policy ${quote([dir])} -- git status`,
    ].map(printable),
  );
}
