import { basename, join } from "node:path";
import type { Bundle } from "../../policy/bundle.js";
import type { Reason } from "../../policy/decision.js";
import { guardrailsSchema } from "../../policy/guardrails.js";
import { type PolicySource, PROGRAMS_FILE } from "../../policy/source.js";
import { readYaml } from "../../policy/yaml-file.js";
import type { Location, Warning } from "./report.js";

const SECTIONS = ["filesystem", "commands", "network", "tools"] as const;
const RESTRICTING = new Set(["deny", "readonly", "require_confirmation"]);

function whereNamed({ folder, files }: PolicySource, rule: string): Location {
  for (const [name, text] of Object.entries(files)) {
    const at = name.endsWith(".rego") ? text.indexOf(JSON.stringify(rule)) : -1;
    if (at >= 0) return { file: join(folder, name), line: text.slice(0, at).split("\n").length };
  }
  return { file: folder, line: 1 };
}

/** The restricting patterns that the policy writes itself, without those that it gets through `extends`. */
function ownPatterns({ folder, files }: PolicySource): (Location & { list: string; pattern: string })[] {
  const [name = "", text = ""] = Object.entries(files)[0] ?? [];
  if (name.endsWith(".rego") || PROGRAMS_FILE.test(basename(name))) return [];
  const file = join(folder, name);
  const { value, lineOf } = readYaml(file, text, guardrailsSchema);
  return SECTIONS.flatMap((section) =>
    Object.entries(value[section] ?? {}).flatMap(([key, patterns]) =>
      (RESTRICTING.has(key) ? (patterns as string[]) : [])
        .map((pattern, index) => ({ file, line: lineOf([section, key, index]), list: `${section}.${key}`, pattern }))
        .filter(({ pattern }) => section !== "filesystem" || !pattern.startsWith("!")),
    ),
  );
}

/** The policy's rules and patterns that are among none of these reasons. */
export function neverFired(source: PolicySource, bundle: Bundle, reasons: readonly Reason[]): Warning[] {
  const fired = new Set(reasons.map(({ rule, pattern }) => (pattern ? `${rule} ${pattern}` : rule)));
  const warning = ({ file, line }: Location, what: string): Warning => ({
    kind: "never-fired",
    file,
    line,
    message: `${what} decided no scenario`,
  });
  return [
    ...ownPatterns(source)
      .filter(({ list, pattern }) => !fired.has(`${list} ${pattern}`))
      .map((found) => warning(found, `${JSON.stringify(found.pattern)} in ${found.list}`)),
    ...bundle.manifest.rules
      .filter((rule) => !fired.has(rule))
      .map((rule) => warning(whereNamed(source, rule), `the rule ${rule}`)),
  ];
}
