import { loadModule } from "./module.js";

export interface Reason {
  rule: string;
  message: string;
  /** An index into `input.commands`. */
  command?: number;
}

export interface RuleResults {
  deny: Reason[];
  ask: Reason[];
  allow: Reason[];
  label: string[];
}

export interface Rules {
  /** Throws an `Error` with the cause if the rules fail, overrun a limit or give a malformed result. */
  evaluate(input: object): RuleResults;
}

function malformed(set: string, member: unknown, fault: string): Error {
  return new Error(`${set} holds ${JSON.stringify(member).slice(0, 200)}: ${fault}`);
}

function reasonOf(set: string, member: unknown, commands: number): Reason {
  const { rule, message, command, ...others }: Record<string, unknown> = Object(member);
  if (typeof rule !== "string" || rule === "" || typeof message !== "string") {
    throw malformed(set, member, 'a reason is an object with the strings "rule" and "message"');
  }
  const [other] = Object.keys(others);
  if (other !== undefined) throw malformed(set, member, `a reason has no key "${other}"`);
  if (command === undefined) return { rule, message };
  if (typeof command === "number" && Number.isInteger(command) && command >= 0 && command < commands) {
    return { rule, message, command };
  }
  throw malformed(set, member, '"command" must be an index into input.commands');
}

function labelOf(member: unknown): string {
  if (typeof member === "string" && member !== "") return member;
  throw malformed("label", member, "a label is a string that is not empty");
}

const byText = (a: string, b: string) => Number(a > b) - Number(a < b);
const byRule = (a: Reason, b: Reason) =>
  byText(a.rule, b.rule) || (a.command ?? -1) - (b.command ?? -1) || byText(a.message, b.message);

/** Loads the wasm that `compileRules` gave. */
export async function loadRules(wasm: Uint8Array): Promise<Rules> {
  const module = await loadModule(wasm);
  return {
    evaluate(input) {
      const sets = module.run(input) as Record<keyof RuleResults, unknown[]> | undefined;
      if (!sets) throw new Error("the rules gave no result");
      const commands = "commands" in input && Array.isArray(input.commands) ? input.commands.length : 0;
      const reasons = (set: "deny" | "ask" | "allow") =>
        sets[set].map((one) => reasonOf(set, one, commands)).sort(byRule);
      return { deny: reasons("deny"), ask: reasons("ask"), allow: reasons("allow"), label: sets.label.map(labelOf) };
    },
  };
}
