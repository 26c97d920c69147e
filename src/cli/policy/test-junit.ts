import type { Report, TestResult } from "../../authoring/test/report.js";
import { printable } from "../terminal-text.js";
import { failureLines, hasFailed, warningLines } from "./test-text.js";

/** XML has no way to write most control characters, a lone surrogate, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}\n`;
}

function testCase(test: TestResult): string {
  const { name, file, line, outcome, message = "" } = test;
  const details = failureLines(test).map(escaped).join("\n");
  const failure = hasFailed(test) ? element(outcome === "fail" ? "failure" : "error", { message }, details) : "";
  return element(
    "testcase",
    { name, classname: file, file, line },
    outcome === "skip" ? element("skipped", {}) : failure,
  );
}

/** One suite, in which a fault of the whole run is a failed case. Warnings are its output. */
export function junitReport({ path, tests, fault, warnings }: Report): string {
  const whole: TestResult = { kind: "scenario", name: "policy test", file: path, line: 1, outcome: "fail" };
  const all = fault ? [...tests, { ...whole, message: fault }] : tests;
  const count = (outcome: TestResult["outcome"]): number => all.filter((test) => test.outcome === outcome).length;
  const totals = { name: path, tests: all.length, failures: count("fail"), errors: count("error") };
  const notes = warnings.flatMap((each) => [`${each.file}:${each.line}: ${each.kind}`, ...warningLines(each)]);
  const output = notes.length > 0 ? element("system-out", {}, notes.map(escaped).join("\n")) : "";
  const suite = element("testsuite", { ...totals, skipped: count("skip") }, `\n${all.map(testCase).join("")}${output}`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n${suite}`)}`;
}
