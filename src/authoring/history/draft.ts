// What `policy init` and `policy learn` share: a policy is tried out before it is written, and never replaces one.
import { existsSync, lstatSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Document, stringify } from "yaml";
import type { Effect } from "../../policy/decision.js";
import { testPolicy } from "../test/test-policy.js";

/** By path within the folder. */
export type Files = Record<string, string>;

export interface Case {
  name: string;
  tool: string;
  input: Record<string, unknown>;
  expect: Effect;
  rule?: string;
}

/** Every string is quoted and on one line, so no text in one can become structure. */
export function yamlText(value: Document | object): string {
  const style = { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN", doubleQuotedAsJSON: true } as const;
  return stringify(value, { ...style, lineWidth: 0, aliasDuplicateObjects: false });
}

/** A path pattern that matches this text and no other. */
export function literalGlob(text: string): string {
  return text.replace(/[\\*?[\]{}]/g, "\\$&");
}

/** Writes nothing if any of the files is there. */
export function writeNewFiles(folder: string, files: Files): void {
  const paths = Object.entries(files).map(([name, text]) => [join(folder, name), text] as const);
  const [taken] = paths.find(([path]) => existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })) ?? [];
  if (taken) throw new Error(`${taken} exists, and nothing is overwritten; name another folder`);
  for (const [path, text] of paths) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
  }
}

/** Which cases of a scenario file `policy test` passes under this policy. */
export async function passes(policy: Files, scenarios: string): Promise<boolean[]> {
  const folder = mkdtempSync(join(tmpdir(), "gvagent-draft-"));
  try {
    writeNewFiles(folder, { ...policy, "draft.test.yaml": scenarios });
    return (await testPolicy(folder)).tests.map(({ outcome }) => outcome === "pass");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
