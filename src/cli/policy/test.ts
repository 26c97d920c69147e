import type { Report } from "../../authoring/test/report.js";
import { testPolicy } from "../../authoring/test/test-policy.js";
import { changesOf } from "../../authoring/test/watch.js";
import { EXIT } from "../exit-codes.js";
import { printableLines } from "../terminal-text.js";
import { brokenAnnotations, githubReport } from "./test-github.js";
import { junitReport } from "./test-junit.js";
import { textReport } from "./test-text.js";

const FORMATS = {
  text: textReport,
  json: (report: Report): string => `${JSON.stringify(report)}\n`,
  junit: junitReport,
  github: githubReport,
};

interface TestFlags {
  policy?: string[];
  strict?: boolean;
  format?: keyof typeof FORMATS;
  json?: boolean;
  watch?: boolean;
}

async function runOnce(path: string, { policy: base, strict, json, format = "text" }: TestFlags): Promise<number> {
  try {
    const report = await testPolicy(path, { base, strict });
    process.stdout.write(FORMATS[json ? "json" : format](report));
    return report.ok ? EXIT.ok : EXIT.failed;
  } catch (error) {
    const { message } = error as Error;
    if (format === "github") process.stdout.write(brokenAnnotations(message));
    else process.stderr.write(`gvagent: ${printableLines(message)}\n`);
    return EXIT.usage;
  }
}

export async function test(path: string, flags: TestFlags): Promise<void> {
  if (!flags.watch) {
    process.exitCode = await runOnce(path, flags);
    return;
  }
  for await (const _ of changesOf([path, ...(flags.policy ?? [])])) {
    await runOnce(path, flags);
    process.stderr.write("Watching for changes; Ctrl-C stops.\n\n");
  }
}
