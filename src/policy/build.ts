import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { programEntriesSchema } from "../analysis/programs/entry-schema.js";
import { createProgramTable } from "../analysis/programs/program-table.js";
import { packBundle } from "./bundle.js";
import { guardrailsSchema } from "./guardrails.js";
import { lower } from "./lower.js";
import type { CompiledRules } from "./rego/compile.js";
import { defaultPolicyFile, type PolicySource, PROGRAMS_FILE, shippedFile } from "./source.js";
import { readYaml } from "./yaml-file.js";

export const programsSchema = z.strictObject({ programs: programEntriesSchema.optional() });

async function compileRego(folder: string, files: Record<string, string>): Promise<CompiledRules | undefined> {
  if (Object.keys(files).length === 0) return undefined;
  const { compileRules } = await import("./rego/compile.js");
  return compileRules(files, { folder });
}

/** Checks a policy's files and turns them into a bundle. */
export async function buildBundle({ folder, files }: PolicySource): Promise<Uint8Array> {
  const entries = Object.entries(files);
  const yaml = entries.filter(([name]) => !name.endsWith(".rego"));
  const extra = entries.length > 1 ? yaml.find(([name]) => PROGRAMS_FILE.test(name)) : undefined;
  const [name = "guardrails.yaml", text = ""] = yaml.find((entry) => entry !== extra) ?? [];

  const own = readYaml(join(folder, name), text, guardrailsSchema);
  const base = own.value.extends ? [defaultPolicyFile()] : [];
  const guardrails = [...base.map((file) => readYaml(file, readFileSync(file, "utf8"), guardrailsSchema)), own];
  const programs = (extra && readYaml(join(folder, extra[0]), extra[1], programsSchema).value.programs) ?? {};
  const data = lower(guardrails, createProgramTable(programs));
  const rego = await compileRego(folder, Object.fromEntries(entries.filter((entry) => !yaml.includes(entry))));

  return packBundle({
    manifest: { name: own.value.name ?? "", programs, rules: rego?.ruleNames ?? [], sources: files },
    data,
    guardrails: readFileSync(shippedFile("guardrails.wasm")),
    rules: rego?.wasm,
  });
}
