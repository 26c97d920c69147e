import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { eventually } from "../../support/sessions.js";
import { connect, listening, stage, TOKEN } from "./clients.js";

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } },
});
const CALL = JSON.stringify({
  jsonrpc: "2.0",
  id: 2,
  method: "tools/call",
  params: { name: "Bash", arguments: { command: "true" } },
});

function post(url, body, more = {}) {
  const headers = {
    authorization: `Bearer ${TOKEN}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    ...more,
  };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, agent: false }, async (response) => {
      const session = { "mcp-session-id": response.headers["mcp-session-id"] };
      resolve({ status: response.statusCode, session, body: await text(response) });
    })
      .on("error", reject)
      .end(body);
  });
}

const endings = (entries) => entries().filter(({ action }) => action === "session.end");

test("it listens on loopback, and serves only a request with the token and its own Host and Origin", async () => {
  const { url, stderr } = await listening({ args: ["--allow-host", "gateway.test"] });
  const cases = [
    [{ authorization: "" }, 401],
    [{ authorization: `Bearer ${TOKEN}x` }, 401],
    [{ authorization: TOKEN }, 401],
    [{ host: `rebound.test:${url.port}` }, 403],
    [{ origin: "http://page.test" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ "mcp-session-id": "made-up" }, 404],
    [{ origin: url.origin }, 200],
    [{ host: "gateway.test" }, 200],
  ];
  for (const [headers, status] of cases)
    expect([headers, (await post(url, INITIALIZE, headers)).status]).toEqual([headers, status]);
  expect(url.hostname).toBe("127.0.0.1");
  expect(stderr()).not.toContain(TOKEN);
});

test("a malformed or oversized message gets a protocol error, and the session goes on", async () => {
  const { url } = await listening();
  const { session } = await post(url, INITIALIZE);
  const cases = [
    ["{nonsense", {}, 400],
    ['{"id":1}', {}, 400],
    ["", { "content-length": 33 * 2 ** 20 }, 413],
  ];
  for (const [body, headers, status] of cases) {
    const answer = await post(url, body, { ...session, ...headers });
    expect([answer.status, JSON.parse(answer.body).error.code]).toEqual([status, expect.any(Number)]);
  }
  expect((await post(url, CALL, session)).body).toContain('"isError":false');
});

test("without a given token it makes one, which no call can read and nothing prints", async () => {
  const { dataDir, transport, stderr, entries } = await listening({ env: {} });
  const file = join(dataDir, "keys/mcp.token");
  const token = readFileSync(file, "utf8").trim();
  const { bash } = await connect(transport(token));
  expect((await bash(`cat ${file}`)).text).toContain("Denied by policy");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(stderr()).toContain(file);
  expect(stderr() + JSON.stringify(entries())).not.toContain(token);
});

test("a short token is refused", () => {
  const { cli, args } = stage({ env: { GVAGENT_MCP_TOKEN: "short" } });
  expect(cli(...args, "--http", "0")).toMatchObject({ status: 2, stderr: expect.stringContaining("at least 16") });
});

test("each client has a sandbox of its own, which ends with its session", async () => {
  const { transport, entries } = await listening();
  const first = transport();
  const [one, two] = [await connect(first), await connect(transport())];
  await one.bash("echo mine > /tmp/note");
  expect([(await one.bash("cat /tmp/note")).text, (await two.bash("cat /tmp/note")).isError]).toEqual(["mine\n", true]);
  await first.terminateSession();
  await eventually(() => expect(endings(entries)).toHaveLength(1));
});

test("at the limit the longest idle session makes room, and a busy one does not", async () => {
  const { url, transport, workspace } = await listening({ args: ["--max-sessions", "1"] });
  const { session } = await post(url, INITIALIZE);
  const { bash } = await eventually(() => connect(transport()));
  expect((await post(url, CALL, session)).status).toBe(404);
  bash("touch begun; sleep 300").catch(() => {});
  await eventually(() => statSync(join(workspace, "begun")));
  expect((await post(url, INITIALIZE)).status).toBe(503);
});

test("an idle session expires", async () => {
  const { url, transport, entries } = await listening({ args: ["--idle-timeout", "1"] });
  const used = transport();
  const { client, bash } = await connect(used);
  await bash("true");
  await client.close();
  await eventually(() => expect(endings(entries)).toHaveLength(1));
  expect((await post(url, CALL, { "mcp-session-id": used.sessionId })).status).toBe(404);
});
