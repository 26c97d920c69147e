import { stringify } from "yaml";
import { testPolicy } from "../../src/authoring/test/test-policy.js";
import { tempFolder } from "../support/folders.js";

export const bash = (command, expect, more = {}) => ({
  name: command,
  tool: "Bash",
  input: { command },
  expect,
  ...more,
});
export const read = (file_path, expect, more = {}) => ({
  name: file_path,
  tool: "Read",
  input: { file_path },
  expect,
  ...more,
});

export const rego = (...rules) => `package gvagent.rules\n\n${rules.join("\n\n")}\n`;
export const denyIf = (rule, body) => `deny contains {"rule": "${rule}", "message": "No."} if {\n\t${body}\n}`;

export function policyFolder(cases, { guardrails = { extends: "default" }, defaults, files } = {}) {
  return tempFolder({
    "guardrails.yaml": stringify(guardrails),
    "a.test.yaml": stringify({ defaults, cases }),
    ...files,
  });
}

export function run(cases, { options, ...policy } = {}) {
  return testPolicy(policyFolder(cases, policy), options);
}

/** Each test that did not pass, as its name, its outcome and why. */
export const failures = ({ tests }) =>
  tests.filter(({ outcome }) => outcome !== "pass").map(({ name, outcome, message }) => [name, outcome, message]);
