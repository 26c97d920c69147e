import type { Report, TestResult, Warning } from "../../authoring/test/report.js";
import { terminalText } from "../decision-text.js";

export function hasFailed({ outcome }: TestResult): boolean {
  return outcome === "fail" || outcome === "error";
}

/** Like the other lines here, they are not yet safe to print. */
export function failureLines({ message = "", effect, reasons = [] }: TestResult): string[] {
  return [message, ...(effect === "allow" ? [] : reasons).map(({ rule, message }) => `  ${rule}: ${message}`)];
}

export function warningLines({ message, spellings = [] }: Warning): string[] {
  return [message, ...spellings.map(({ effect, command }) => `  ${effect.padEnd(7)}${command}`)];
}

export function summaryLine({ counts, warnings }: Report): string {
  const parts = [
    `${counts.pass} passed`,
    `${counts.fail + counts.error} failed`,
    ...(counts.skip > 0 ? [`${counts.skip} skipped`] : []),
    ...(warnings.length > 0 ? [`${warnings.length} warning${warnings.length > 1 ? "s" : ""}`] : []),
  ];
  return parts.join(", ");
}

/** Failures come last, where the eye lands. */
export function textReport(report: Report): string {
  const block = (head: string, lines: string[]): string[] => [head, ...lines.map((line) => `  ${line}`), ""];
  return terminalText([
    ...report.warnings.flatMap((each) => block(`WARN ${each.file}:${each.line}: ${each.kind}`, warningLines(each))),
    ...report.tests
      .filter(hasFailed)
      .flatMap((each) =>
        block(`${each.outcome.toUpperCase()} ${each.file}:${each.line}: ${each.name}`, failureLines(each)),
      ),
    ...(report.fault ? [`FAIL ${report.path}: ${report.fault}`, ""] : []),
    summaryLine(report),
  ]);
}
