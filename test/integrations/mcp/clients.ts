import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { CLI, gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";
import { auditEntries, policyFile } from "../../support/sessions.js";

/** The folders, arguments and environment of one `gvagent mcp`. */
export function stage({
  files,
  workspace = tempFolder(files),
  dataDir = tempFolder(),
  guardrails,
  args = [],
  env,
} = {}) {
  const policy = guardrails ? ["--policy", policyFile({ extends: "default", ...guardrails })] : [];
  const environment = { PATH: process.env.PATH, HOME: process.env.HOME, GVAGENT_DATA_DIR: dataDir, ...env };
  return {
    workspace,
    dataDir,
    args: ["mcp", "--sandbox", "bubblewrap", "--workspace", workspace, ...policy, ...args],
    env: environment,
    entries: () => auditEntries(dataDir),
    cli: (...words) => gvagent(words, { env: environment, timeout: 30_000 }),
  };
}

/** The official client. With `onQuestion` it has elicitation. */
export async function connect(transport, onQuestion) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: onQuestion ? { elicitation: {} } : {} });
  if (onQuestion) client.setRequestHandler(ElicitRequestSchema, ({ params }, extra) => onQuestion(params, extra));
  onTestFinished(() => client.close());
  await client.connect(transport);
  async function call(name, input, options) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { text: content[0].text, isError };
  }
  return {
    client,
    call,
    bash: (command, options) => call("Bash", { command }, options),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

export async function overStdio({ onQuestion, ...options } = {}) {
  const staged = stage(options);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, ...staged.args],
    env: staged.env,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const connected = await connect(transport, onQuestion);
  return { ...staged, ...connected, stderr: () => stderr, end: () => connected.client.close() };
}

/** The bare process, for what no client would send. */
export function started(options) {
  const staged = stage(options);
  const child = spawn(process.execPath, [CLI, ...staged.args], { env: staged.env });
  const exited = once(child, "close").then(([code]) => code);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  onTestFinished(() => child.kill() && exited);
  return { ...staged, child, exited, nextLine: async () => (await lines.next()).value };
}

export const TOKEN = "a-token-for-tests-0123456789";

/** `gvagent mcp --http` on a free port. */
export async function listening({ args = [], env = { GVAGENT_MCP_TOKEN: TOKEN }, ...options } = {}) {
  const server = started({ ...options, env, args: ["--http", "0", ...args] });
  let stderr = "";
  server.child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  await once(server.child.stderr, "data");
  const url = new URL(/http:\S+/.exec(stderr)[0]);
  const transport = (token = TOKEN) =>
    new StreamableHTTPClientTransport(url, { requestInit: { headers: { authorization: `Bearer ${token}` } } });
  return { ...server, url, transport, stderr: () => stderr, end: () => server.child.kill() && server.exited };
}

export async function overHttp({ onQuestion, ...options } = {}) {
  const server = await listening(options);
  return { ...server, ...(await connect(server.transport(), onQuestion)) };
}

export const serversFlag = (mcpServers) => [
  "--servers",
  join(tempFolder({ "servers.json": JSON.stringify({ mcpServers }) }), "servers.json"),
];
