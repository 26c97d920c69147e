// Guardrails of any length, with every kind of rule in equal parts.

const BASE = [
  ["filesystem", "allow", "./**"],
  ["filesystem", "readonly", "/usr/**"],
  ["commands", "allow", "*"],
];

/** The section, the list, and the pattern, in which # is a number. Those about commands name programs in common use. */
const KINDS = [
  ["filesystem", "allow", "/srv/team-#/**"],
  ["filesystem", "readonly", "./vendor-#/**"],
  ["filesystem", "deny", "**/secret-#"],
  ["filesystem", "deny", "**/*.vault#"],
  ["filesystem", "deny", "**/private-#/**"],
  ["filesystem", "deny", "./config/*/key-#-*.json"],
  ["commands", "allow", "npm:run task-# *"],
  ["commands", "deny", "tool-#:*"],
  ["commands", "deny", "rm:-rf /srv/data-#/*"],
  ["commands", "deny", "fetch-#:* | sh"],
  ["commands", "require_confirmation", "git:push remote-# *"],
  ["commands", "require_confirmation", "kubectl:-n prod-#-* *"],
  ["network", "allow", "api-#.example.test:443"],
  ["network", "allow", "*.team-#.example.test:8000-8999"],
  ["network", "deny", "10.#.0.0/16:*"],
  ["network", "require_confirmation", "api-#.example.test:443 POST /admin/**"],
  ["tools", "deny", "mcp__server#__*"],
];

export function guardrailsOf(count) {
  const numbered = Array.from({ length: count - BASE.length }, (_, index) => {
    const [section, list, pattern] = KINDS[index % KINDS.length];
    return [section, list, pattern.replace("#", Math.floor(index / KINDS.length))];
  });
  const guardrails = { filesystem: {}, commands: {}, network: {}, tools: {} };
  for (const [section, list, pattern] of [...BASE, ...numbered])
    guardrails[section][list] = [...(guardrails[section][list] ?? []), pattern];
  return guardrails;
}

/** Is allowed, and has facts for every section. */
export const EVERY_SECTION =
  "git log -5 | grep fix > config/app/fixes.json && rm -rf build && curl https://api-0.example.test/status";

/** Is denied by 1,000 rules, and allowed by 20. */
export const LATE_RULE = "cat secret-57";
