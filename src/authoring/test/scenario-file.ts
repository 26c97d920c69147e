import * as z from "zod";
import type { Effect } from "../../policy/decision.js";
import { section } from "../../policy/guardrails.js";
import type { Principal } from "../../policy/input.js";
import { readYaml } from "../../policy/yaml-file.js";
import type { ToolCall } from "../../tools/call.js";
import type { Location } from "./report.js";

const DEFAULT_PRINCIPAL: Principal = { user: "developer", tenant: "default", roles: [] };
/** A Tuesday. */
const DEFAULT_TIME = "2027-01-05T12:00:00Z";

const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)$/;

/** `Date` alone takes 30 February for a day in March. */
function isRealTime(time: string): boolean {
  return z.iso.date().safeParse(time.slice(0, 10)).success && !Number.isNaN(Date.parse(time));
}

function text(what: string): z.ZodString {
  return z.string({ error: ({ input }) => (input === undefined ? "it is missing" : `expected ${what} in quotes`) });
}

const isInside = (path: string): boolean => !/^(?:\/|~(?:\/|$))|(?:^|\/)\.\.(?:\/|$)|^$|\0/.test(path);

function byPath<Value extends z.ZodType>(value: Value, description: string) {
  const error = "a set-up path is relative to the workspace, and stays inside it";
  return z
    .record(z.string().refine(isInside), value, { error: ({ code }) => (code === "invalid_key" ? error : undefined) })
    .nullish()
    .describe(description);
}

const call = {
  tool: text("a tool's name").min(1).describe("Bash, Read, Write, Edit, Glob, Grep, WebFetch, Connect or another."),
  input: z.record(z.string(), z.unknown(), { error: "expected the tool's input, such as { command: ls }" }),
};

const setUp = {
  files: byPath(text("the file's text").nullable(), "Files in the workspace. A path that ends in / is a folder."),
  symlinks: byPath(text("the link's target").min(1), "Symbolic links in the workspace, and their targets."),
  time: text("a time")
    .regex(TIME, `expected a time with its zone, such as ${DEFAULT_TIME}`)
    .refine(isRealTime, "there is no such time")
    .nullish()
    .describe("When the call is made."),
  principal: section({
    user: text("a name").nullish(),
    tenant: text("a name").nullish(),
    roles: z.array(text("a role")).nullish(),
  })
    .nullish()
    .describe("Who makes the call."),
  before: z.array(section(call)).nullish().describe("Earlier calls of the session, which can add labels."),
  sandboxed: z.boolean().nullish().describe("Whether the call would run in gvagent's sandbox."),
};

const scenario = section({
  name: text("a name").min(1),
  ...call,
  expect: z.enum(["allow", "ask", "deny"], { error: "expected allow, ask or deny" }),
  rule: text("a rule's name").optional().describe("A rule that must be among the decision's reasons."),
  ...setUp,
});

export const scenariosSchema = section({
  defaults: section(setUp).nullish().describe("The set-up of every case in this file."),
  cases: z.array(scenario, { error: "expected a list, with a dash before each case" }).nullish(),
});

export interface Layout {
  files: Record<string, string | null>;
  symlinks: Record<string, string>;
  sandboxed: boolean;
}

export interface Scenario extends Location {
  name: string;
  call: ToolCall;
  expect: Effect;
  rule?: string;
  layout: Layout;
  time: string;
  principal: Principal;
  before: ToolCall[];
}

/** The cases of one file, each with its whole set-up. */
export function readScenarios(file: string, source: string): Scenario[] {
  // `.env:` with no text is an empty file, and a tool's input may hold null.
  const { value, lineOf } = readYaml(file, source, scenariosSchema, { keepEmpty: true });
  const defaults = value.defaults ?? {};
  return (value.cases ?? []).map(({ name, tool, input, expect, rule, ...own }, index) => {
    const who = <Key extends keyof Principal>(key: Key): Principal[Key] =>
      (own.principal?.[key] ?? defaults.principal?.[key] ?? DEFAULT_PRINCIPAL[key]) as Principal[Key];
    return {
      file,
      line: lineOf(["cases", index]),
      name,
      call: { tool, input },
      expect,
      rule,
      layout: {
        files: { ...defaults.files, ...own.files },
        symlinks: { ...defaults.symlinks, ...own.symlinks },
        sandboxed: own.sandboxed ?? defaults.sandboxed ?? true,
      },
      time: new Date(own.time ?? defaults.time ?? DEFAULT_TIME).toISOString(),
      principal: { user: who("user"), tenant: who("tenant"), roles: who("roles") },
      before: own.before ?? defaults.before ?? [],
    };
  });
}
