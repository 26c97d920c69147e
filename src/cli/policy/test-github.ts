import { relative, resolve } from "node:path";
import type { Location, Report } from "../../authoring/test/report.js";
import { printable } from "../terminal-text.js";
import { failureLines, hasFailed, summaryLine, warningLines } from "./test-text.js";

function escaped(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}

/** One workflow command. GitHub finds a file by its path in the repository, whichever folder the step runs in. */
function annotation(level: "error" | "warning", title: string, lines: readonly string[], at?: Location): string {
  const place = at && { file: relative(process.env.GITHUB_WORKSPACE ?? ".", resolve(at.file)), line: at.line };
  const properties = Object.entries({ ...place, title }).map(
    ([key, value]) => `${key}=${escaped(`${value}`, /[%:,]/g)}`,
  );
  return `::${level} ${properties.join(",")}::${lines.map((line) => escaped(line, /%/g)).join("%0A")}\n`;
}

/** An author's text appears only inside annotations, where the runner cannot take it for a command. */
export function githubReport(report: Report): string {
  return [
    ...report.tests.filter(hasFailed).map((test) => annotation("error", test.name, failureLines(test), test)),
    ...(report.fault ? [annotation("error", report.path, [report.fault])] : []),
    ...report.warnings.map((warning) => annotation("warning", warning.kind, warningLines(warning), warning)),
    `${summaryLine(report)}\n`,
  ].join("");
}

/** For an error whose lines begin with `file:line:` where they have one. */
export function brokenAnnotations(message: string): string {
  const annotations = message.split(/\n(?=.+?:\d+: )/).map((problem) => {
    const [, file, line, text = problem] = /^(.+?):(\d+): ([\s\S]*)/.exec(problem) ?? [];
    return annotation(
      "error",
      "gvagent policy test",
      text.split("\n"),
      file ? { file, line: Number(line) } : undefined,
    );
  });
  return annotations.join("");
}
