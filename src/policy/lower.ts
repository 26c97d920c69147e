import type { ProgramTable } from "../analysis/programs/program-table.js";
import type { Effect } from "./decision.js";
import type { Guardrails } from "./guardrails.js";
import { type CommandRule, commandRule } from "./patterns/command.js";
import { alternatives, type TextMatcher, textMatcher, tokensOf } from "./patterns/glob.js";
import { type HostRule, hostRule, labelsOf, type Ports, portsOf } from "./patterns/host.js";
import { type PathRule, pathRule, pathTokens } from "./patterns/path.js";
import type { YamlFile } from "./yaml-file.js";

export type Section = "filesystem" | "commands" | "network" | "tools";

interface Listed {
  list: string;
  pattern: string;
}

type Judging = Listed & { effect: Effect };
type Index<Rule> = Record<string, Rule[]>;
export type FileRule = PathRule & Listed & { exception?: true };

/** The guardrails as `data` for the Rego in policies/guardrails, with what the gateway needs to shape a sandbox. */
export interface Lowered {
  paths: Index<FileRule>;
  allowed: Record<string, Index<CommandRule & Judging>>;
  restricted: Record<string, Index<CommandRule & Judging>>;
  any_program: boolean;
  hosts: Index<HostRule & Judging>;
  unlisted_host: Effect;
  publish: Ports[];
  tools: Index<Judging & { name: TextMatcher }>;
  own_tools: Record<string, true>;
  max_file_size?: { bytes: number; text: string };
  /** The sections that have an allow list. */
  declares: Section[];
  limits: NonNullable<Guardrails["limits"]>;
  environment: string[];
  credentials: NonNullable<Guardrails["credentials"]>;
}

/** The tools that are judged by their facts, and so need no rule of their own. */
const OWN_TOOLS = "Bash Read Write Edit Glob Grep WebFetch Connect Publish Job Terminal".split(" ");
const EFFECTS = { allow: "allow", deny: "deny", require_confirmation: "ask" } as const;

/** Files a rule under the emptiest of the keys that all its matches hold. */
function file<Rule>(index: Index<Rule>, keys: readonly string[], rule: Rule): void {
  const size = (key: string): number => index[key]?.length ?? 0;
  const key = keys.reduce((best, each) => (size(each) <= size(best) ? each : best), keys[0] ?? "");
  index[key] ??= [];
  index[key].push(rule);
}

function fileRules(pattern: string, list: string): FileRule[] {
  const exception = pattern.startsWith("!");
  return alternatives(exception ? pattern.slice(1) : pattern).map((each) => {
    const rule = pathRule(each, (list === "filesystem.allow") === exception);
    const grants = !exception && list !== "filesystem.deny" && rule.anchor === "root" && !rule.floating;
    const [top] = rule.segments;
    if (grants && (top === undefined ? rule.tree : /[*?[]/.test(top)))
      throw new Error("a sandbox cannot be given the whole root; name the folders");
    if (grants && list === "filesystem.allow" && /^(?:proc|sys|dev)$/.test(top ?? ""))
      throw new Error(`a sandbox has its own /${top}, which no rule can open further`);
    return { ...rule, list, pattern, ...(exception && { exception }) };
  });
}

/** Several files are one policy: their lists add up, and a later setting replaces an earlier one. */
export function lower(files: readonly YamlFile<Guardrails>[], table: ProgramTable): Lowered {
  const values = files.map(({ value }) => value);
  const limits: Lowered["limits"] = Object.assign({}, ...values.map((value) => value.limits));
  const sections = ["filesystem", "commands", "network", "tools"] as const;
  const data: Lowered = {
    paths: Object.create(null),
    allowed: Object.create(null),
    restricted: Object.create(null),
    any_program: false,
    hosts: Object.create(null),
    unlisted_host: values.findLast((value) => value.network?.unlisted)?.network?.unlisted ?? "deny",
    publish: [],
    tools: Object.create(null),
    own_tools: Object.fromEntries(OWN_TOOLS.map((name) => [name, true])),
    declares: sections.filter((name) => values.some((value) => value[name]?.allow)),
    limits,
    environment: values.flatMap((value) => value.environment ?? []),
    credentials: values.flatMap((value) => value.credentials ?? []),
  };
  const megabytes = limits.max_file_size_mb;
  if (megabytes) data.max_file_size = { bytes: Math.floor(megabytes * 2 ** 20), text: `${megabytes} MB` };

  function addCommand(listed: Judging): void {
    const rule = { ...commandRule(listed.pattern, table), ...listed };
    if (rule.into && rule.effect === "allow") throw new Error("an allow rule takes no pipe; allow each program");
    if (rule.effect === "allow" && /^\*(?::\*)?$/.test(rule.pattern)) data.any_program = true;
    const byProgram = rule.effect === "allow" ? data.allowed : data.restricted;
    const program = rule.program && "text" in rule.program ? rule.program.text : "*";
    const index = byProgram[program] ?? Object.create(null);
    byProgram[program] = index;
    file(index, rule.tokens, rule);
  }

  function addTool(listed: Judging): void {
    const { pattern } = listed;
    const meant = OWN_TOOLS.find((name) => name !== pattern && name.toLowerCase() === pattern.toLowerCase());
    if (meant) throw new Error(`letter case counts; the tool is ${meant}`);
    if (pattern.includes("(")) throw new Error("this list takes names; commands and paths have lists of their own");
    for (const each of alternatives(pattern)) file(data.tools, tokensOf(each), { ...listed, name: textMatcher(each) });
  }

  function add(section: Section, name: string, pattern: string): void {
    const list = `${section}.${name}`;
    const listed = { list, pattern, effect: EFFECTS[name as keyof typeof EFFECTS] };
    if (section === "filesystem") for (const rule of fileRules(pattern, list)) file(data.paths, pathTokens(rule), rule);
    else if (section === "commands") addCommand(listed);
    else if (section === "tools") addTool(listed);
    else if (name === "publish") data.publish.push(portsOf(pattern));
    else {
      const rule = { ...hostRule(pattern), ...listed };
      if (rule.request && name === "allow")
        throw new Error("only deny and require_confirmation take a method or a path");
      file(data.hosts, labelsOf(rule), rule);
    }
  }

  for (const { value, error } of files) {
    for (const section of sections) {
      for (const [name, patterns] of Object.entries(value[section] ?? {})) {
        for (const [i, pattern] of Array.isArray(patterns) ? patterns.entries() : []) {
          try {
            add(section, name, String(pattern));
          } catch (cause) {
            throw error([section, name, i], `${JSON.stringify(pattern)}: ${(cause as Error).message}`);
          }
        }
      }
    }
  }
  return data;
}
