import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { overStdio, serversFlag } from "./clients.js";

const SECRET = "Hn27cQw95RtYb3Xs61";

/** The SDK's own server, on loopback. */
async function remote(enableJsonResponse = false) {
  const [sessions, methods] = [new Map(), []];
  const text = (value) => ({ content: [{ type: "text", text: value }] });
  const http = createServer(async (request, response) => {
    const id = request.headers["mcp-session-id"];
    methods.push(request.method);
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
    const server = new McpServer({ name: "remote", version: "1" });
    server.registerTool("who.am.i", {}, ({ requestInfo }) => text(requestInfo.headers.authorization));
    server.registerTool("echo", { inputSchema: { url: z.string() } }, ({ url }) => text(url));
    server.registerTool("large", {}, () => text("line\n".repeat(200_000)));
    server.registerTool("drop", {}, () => new Promise(() => setTimeout(() => http.closeAllConnections(), 50)));
    const onsessioninitialized = (made) => sessions.set(made, transport);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized,
      enableJsonResponse,
    });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const host = `127.0.0.1:${http.address().port}`;
  const args = serversFlag({
    r: { type: "http", url: `http://${host}/mcp`, headers: { Authorization: "Bearer ${V}" } },
  });
  return { host, sessions, methods, options: { args, env: { V: SECRET } } };
}

test.each([false, true])("an HTTP server is reached through the proxy (JSON answers: %s)", async (isJson) => {
  const { host, sessions, methods, options } = await remote(isJson);
  const network = { allow: [host, "docs.test"], deny: ["barred.test"] };
  const { call, names, entries, end } = await overStdio({ ...options, guardrails: { network } });
  const echo = (url) => call("mcp__r__echo", { url });
  expect((await call("mcp__r__who_am_i", {})).text).toBe("Bearer [REDACTED:Authorization]");
  expect(await names()).toContain("mcp__r__echo");
  expect(await echo("https://docs.test/a")).toEqual({ text: "https://docs.test/a", isError: false });
  expect((await echo("https://barred.test/a")).text).toContain("[network.deny]");
  expect((await call("mcp__r__large", {})).text).toContain("output truncated");

  expect((await call("mcp__r__drop", {})).isError).toBe(true);
  expect((await echo("after a break")).text).toContain("after a break");
  sessions.clear();
  expect((await echo("in a new session")).text).toContain("in a new session");

  await end();
  expect(methods).toContain("DELETE");
  expect(entries().find(({ action }) => action === "network.connection").resource_id).toBe(host);
  expect(JSON.stringify(entries())).not.toContain(SECRET);
});

test("an HTTP server that the policy does not allow gets no request", async () => {
  const { methods, options } = await remote();
  const { call } = await overStdio(options);
  expect((await call("mcp__r__echo", { url: "x" })).text).toContain("[network.private]");
  expect(methods).toEqual([]);
});

test("one that needs approval is asked about, once for the session", async () => {
  const { host, options } = await remote();
  const asked = [];
  const { call } = await overStdio({
    ...options,
    guardrails: { network: { allow: [host], require_confirmation: [host] } },
    onQuestion: ({ message }) => asked.push(message) && { action: "accept", content: { allow: "session" } },
  });
  for (const url of ["a", "b"]) expect((await call("mcp__r__echo", { url })).text).toBe(url);
  expect(asked).toEqual([expect.stringContaining(host)]);
});
