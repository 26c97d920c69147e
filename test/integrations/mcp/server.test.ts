import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../../support/sessions.js";
import { overHttp, overStdio } from "./clients.js";

const guardrails = { commands: { require_confirmation: ["touch:*"] } };
const accept = (allow) => ({ action: "accept", content: { allow } });

describe.each([
  ["stdio", overStdio],
  ["HTTP", overHttp],
])("the official client over %s", (_, open) => {
  test("lists the tools, runs what is allowed, is told why the rest is not, and leaves a chain", async () => {
    const files = { "a.txt": "hello\n", ".env": "KEY=hidden-value\n" };
    const { client, call, bash, end, cli, entries } = await open({ files });
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === "Read").inputSchema).toMatchObject({
      required: ["file_path"],
      properties: { file_path: { type: "string", description: expect.any(String) } },
    });
    expect(await call("Read", { file_path: "a.txt" })).toEqual({ text: "hello\n", isError: false });
    expect(await bash("echo a; echo b >&2; exit 3")).toEqual({ text: "a\nb\n[gvagent: exit code 3]", isError: true });
    expect(await bash("cat .env")).toEqual({ text: expect.stringContaining("[filesystem.deny]"), isError: true });
    expect(await call("Read", {})).toEqual({ text: 'Not run: Read: "file_path" is missing', isError: true });
    await end();
    const decisions = entries().filter(({ action }) => action === "tool.decision");
    expect(decisions.map(({ result }) => result)).toEqual(["success", "success", "denied"]);
    expect(cli("audit", "verify").status).toBe(0);
  });

  test("gets progress, and can cancel a call", async () => {
    const { bash, entries } = await open();
    const [cancel, seen] = [new AbortController(), []];
    const onprogress = ({ progress }) => seen.push(progress) === 2 && cancel.abort();
    await bash("true");
    await expect(bash("sleep 300", { signal: cancel.signal, onprogress })).rejects.toThrow();
    expect(seen).toEqual([1, 2]);
    await eventually(() => expect(entries().filter(({ action }) => action === "tool.result")).toHaveLength(2));
    expect((await bash("cat /proc/[0-9]*/comm; true")).text).not.toContain("sleep");
  });

  test("is asked for approval: no, once, or for the session", async () => {
    const answers = [{ action: "decline" }, { action: "cancel" }, { action: "accept" }, accept("no"), accept("always")];
    const refusals = answers.length;
    answers.push(accept("once"), accept("session"));
    const messages = [];
    const onQuestion = ({ message }) => answers[messages.push(message) - 1];
    const { bash, workspace } = await open({ guardrails, onQuestion });
    const command = "touch made # \x1b[2K\r\u202e";
    for (let i = 0; i < refusals; i++) expect((await bash(command)).text).toContain("Not run: it needs approval");
    expect(existsSync(join(workspace, "made"))).toBe(false);
    for (let i = 0; i < 3; i++) expect((await bash(command)).isError).toBe(false);
    expect(messages).toHaveLength(answers.length);
    expect(messages[0]).toContain("| touch made # \\x1b[2K\\r\\u{202e}\ncommands.require_confirmation");
  });

  test("without elicitation, is refused what needs approval", async () => {
    const { bash, workspace } = await open({ guardrails });
    expect(await bash("touch made")).toEqual({ text: expect.stringContaining("no elicitation"), isError: true });
    expect(existsSync(join(workspace, "made"))).toBe(false);
  });
});
