import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../../support/sessions.js";
import { stage, started } from "./clients.js";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const bash = (id, command) => line({ id, method: "tools/call", params: { name: "Bash", arguments: { command } } });

function expectSealed({ entries, dataDir, cli }) {
  expect(entries().at(-1).action).toBe("session.end");
  expect(Number(readFileSync(join(dataDir, "audit/checkpoint"), "utf8").split("\n")[1])).toBe(entries().length);
  expect(cli("audit", "verify").status).toBe(0);
}

test("a malformed or oversized message gets a protocol error, and the server goes on", async () => {
  const { child, nextLine } = started();
  const huge = "x".repeat(33 * 2 ** 20);
  const cases = [
    ["{nonsense\n", null, -32700],
    [Buffer.from([0xff, 0xfe, 10]), null, -32700],
    ["null\n", null, -32600],
    ["[]\n", null, -32600],
    ['{"id":1,"method":"ping"}\n', 1, -32600],
    [line({ id: 2, method: "no/such" }), 2, -32601],
    [line({ id: 3, method: "tools/call", params: { name: 7 } }), 3, -32602],
    [line({ id: 4, method: "tools/call" }), 4, -32602],
    [bash("first", huge), "first", -32600],
    [line({ method: "ping", params: { id: 9, huge }, id: 5 }), 5, -32600],
    [`${huge}\n`, null, -32600],
  ];
  for (const [sent, id, code] of cases) {
    child.stdin.write(sent);
    expect(JSON.parse(await nextLine())).toMatchObject({ id, error: { code } });
  }
  child.stdin.write(`\n\ufeff${bash(6, "echo alive").replace("\n", "\r\n")}`);
  expect(JSON.parse(await nextLine()).result).toEqual({ content: [{ type: "text", text: "alive\n" }], isError: false });
});

test("at the end of its input it answers what is in hand, and signs a checkpoint", async () => {
  const server = started();
  server.child.stdin.write(bash(1, "true"));
  await server.nextLine();
  server.child.stdin.end(bash(2, "echo last").trim());
  expect(JSON.parse(await server.nextLine()).result.content[0].text).toBe("last\n");
  expect(await server.exited).toBe(0);
  expectSealed(server);
});

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s ends a running call, and signs a checkpoint", async (signal) => {
  const server = started();
  server.child.stdin.write(bash(1, "touch begun; sleep 300"));
  await eventually(() => expect(existsSync(join(server.workspace, "begun"))).toBe(true));
  server.child.kill(signal);
  expect(await server.exited).toBe(0);
  expectSealed(server);
});

test("a broken policy stops it before it serves anything", () => {
  const { cli, args } = stage({ guardrails: { comands: {} } });
  expect(cli(...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("comands") });
});
