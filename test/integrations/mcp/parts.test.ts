import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lineTransport } from "../../../src/integrations/mcp/lines.js";
import { readConfiguration, variablesOf } from "../../../src/integrations/mcp/proxy/configuration.js";
import { factsOf } from "../../../src/integrations/mcp/proxy/facts.js";
import { hashOf } from "../../../src/integrations/mcp/proxy/pins.js";
import { tempFolder } from "../../support/folders.js";

test("messages arrive whole wherever the stream is cut", async () => {
  const cuts = fc.array(fc.nat(200));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: "binary" })), cuts, async (methods, sizes) => {
      const [input, seen] = [new PassThrough(), []];
      const messages = methods.map((method) => ({ jsonrpc: "2.0", method }));
      const transport = lineTransport(input, new PassThrough(), (fault) => seen.push(fault));
      transport.onmessage = (message) => seen.push(message);
      await transport.start();
      let rest = Buffer.from(messages.map((message) => `${JSON.stringify(message)}\n`).join(""));
      for (const size of [...sizes, rest.length]) {
        input.emit("data", rest.subarray(0, size));
        rest = rest.subarray(size);
      }
      expect(seen).toEqual(messages);
    }),
  );
});

test("a definition's hash follows its content, not the order of its keys", () => {
  const tool = { name: "a", inputSchema: { type: "object", properties: { x: { description: "one" } } } };
  const withText = (description) => ({
    inputSchema: { properties: { x: { description } }, type: "object" },
    name: "a",
  });
  expect(hashOf(withText("one"))).toBe(hashOf(tool));
  expect(hashOf(withText("two"))).not.toBe(hashOf(tool));
});

const view = { kind: (path) => (["/w", "/etc"].includes(path) ? "folder" : "missing") };
const where = { cwd: "/w", home: "/h", view, sandboxed: true };

test.each([
  ["read_file", undefined, { path: "a" }, ["read /w/a"]],
  ["inspect", true, { options: { filePaths: ["a", "~/b"] } }, ["read /w/a", "read /h/b"]],
  ["inspect", undefined, { path: "a" }, ["read /w/a", "write /w/a"]],
  ["get_thing", false, { path: "a" }, ["read /w/a", "write /w/a"]],
  ["write_file", true, { path: "a", content: "/etc/passwd" }, ["read /w/a", "write /w/a"]],
  ["copyFile", false, { source: "a", destination: "b" }, ["read /w/a", "read /w/b", "write /w/b"]],
  ["move_file", false, { source: "a" }, ["read /w/a", "delete /w/a"]],
  ["remove", false, { file: "a" }, ["delete /w/a"]],
  ["get", true, { a: "/etc/passwd", b: "/v1/users", c: "../x", d: "word" }, ["read /etc/passwd", "read /x"]],
  ["get", true, { uri: "file:///etc/pass%77d" }, ["read /etc/passwd"]],
  ["get", true, { a: " HTTPS://a.test/x", b: "http:b.test", body: "https://c.test" }, ["a.test:443", "b.test:80"]],
  ["get", true, { query: "https://a.test/x", title: "https://b.test is down" }, []],
  ["get", true, { note: "https://a.test/x is down", label: "file: see above" }, ["a.test:443"]],
])("the facts of %s (read-only: %s) with %j", (name, readOnlyHint, input, expected) => {
  const { files, network } = factsOf({ name, annotations: { readOnlyHint } }, input, where);
  const said = [
    ...files.map(({ access, path }) => `${access} ${path}`),
    ...network.map((to) => `${to.host}:${to.port}`),
  ];
  expect(said).toEqual(expected);
});

test("arguments past a limit are refused", () => {
  const deep = JSON.parse(`${'{"a":'.repeat(100)}1${"}".repeat(100)}`);
  const paths = Array.from({ length: 10_001 }, (_, i) => `f${i}`);
  expect(() => factsOf({ name: "get" }, deep, where)).toThrow("nested more than 64 deep");
  expect(() => factsOf({ name: "get" }, { paths }, where)).toThrow("more than 10000 paths");
});

const read = (text) => readConfiguration(join(tempFolder({ "s.json": text }), "s.json"), "/w");

test("a file as people have it is read", () => {
  const mcpServers = {
    a: { command: "x", args: ["--api-key", "one", "--token=two"], env: { KEY: "${UNSET:-three}" }, trust: true },
    b: { httpUrl: "https://b.test/mcp?key=four", headers: { "X-Api-Key": "five", Authorization: "Bearer six" } },
    "off now": { type: "sse", disabled: true },
  };
  const configuration = read(`\ufeff${JSON.stringify({ theme: 1, mcpServers }, null, 2).replaceAll("\n", "\r\n")}`);
  expect(configuration.servers).toMatchObject([{ name: "a", cwd: "/w" }, { name: "b" }]);
  const secrets = { api_key: "one", token: "two", KEY: "three", key: "four", X_Api_Key: "five", Authorization: "six" };
  expect(variablesOf(configuration)).toMatchObject(secrets);
});

test.each([
  ['{"mcpServers": hunter2}', /s\.json: it is not valid JSON[^h]*$/],
  ["{}", 'needs "mcpServers"'],
  ['{"mcpServers":{"a__b":{"command":"x"}}}', 'server "a__b": a name takes'],
  ['{"mcpServers":{"a":{}}}', 'either "command" or "url"'],
  ['{"mcpServers":{"a":{"command":"x","args":"y"}}}', "args must be a list"],
  ['{"mcpServers":{"a":{"command":"${UNSET}"}}}', "UNSET is not set"],
  ['{"mcpServers":{"a":{"command":"x","env":{"A;B":""}}}}', "cannot name a variable"],
  ['{"mcpServers":{"a":{"type":"sse","url":"https://a.test"}}}', 'type must be "stdio" or "http"'],
])("%s is refused with its cause", (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});

test("the file cannot be named through a link in the workspace", () => {
  const workspace = tempFolder();
  symlinkSync(tempFolder({ "s.json": '{"mcpServers":{}}' }), join(workspace, "link"));
  expect(() => readConfiguration(join(workspace, "link/s.json"), workspace)).toThrow("could change the link");
});
