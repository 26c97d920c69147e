import { type Direction, diffPolicies } from "../../authoring/diff/diff.js";
import { dataPaths } from "../../config/settings.js";
import { loadPolicy } from "../../policy/policy.js";
import { auditFolder } from "../audit/inputs.js";
import { print, printableJson } from "../audit/output.js";
import { withProgress } from "../audit/progress.js";
import { EXIT } from "../exit-codes.js";
import { diffMarkdown, diffText } from "./diff-text.js";

interface DiffFlags {
  audit?: string;
  policy?: string[];
  format?: "text" | "markdown" | "json";
  json?: boolean;
  failOn?: Direction | "any";
}

export async function diff(oldPath: string, newPath: string, flags: DiffFlags): Promise<void> {
  const { policy: above = [], format = "text", failOn } = flags;
  const dir = auditFolder(flags.audit);
  const load = (path: string) => loadPolicy([...above, path], { cacheDir: dataPaths().cache });
  const [old, next] = await Promise.all([load(oldPath), load(newPath)]);
  const result = await withProgress((onProgress) => diffPolicies({ dir, old, new: next, onProgress }));
  if (failOn && result.decisions === 0) throw new Error(`${dir} holds no decision, so --fail-on would check nothing`);
  const formats = { text: diffText, markdown: diffMarkdown, json: () => [printableJson(JSON.stringify(result))] };
  await print(formats[flags.json ? "json" : format](result));
  const flips = { ...result, any: result.loosened + result.tightened };
  process.exitCode = failOn && flips[failOn] > 0 ? EXIT.failed : EXIT.ok;
}
