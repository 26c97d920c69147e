import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createGateway } from "../../../src/index.js";
import { packBundle, unpackBundle } from "../../../src/policy/bundle.js";
import { gvagent } from "../../support/cli.js";
import { tempFolder } from "../../support/folders.js";

export const SECRET = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;

export const bash = (command) => ({ tool: "Bash", input: { command } });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });
export const write = (file_path) => ({ tool: "Write", input: { file_path, content: "text" } });

/** A policy folder. JSON is YAML. */
export function policy(guardrails, rego = "") {
  const rules = rego && { "rules.rego": `package gvagent.rules\n\n${rego}\n` };
  return tempFolder({ "guardrails.yaml": JSON.stringify(guardrails), ...rules });
}

/** Makes each list of calls in a session of a real gateway, and gives the audit folder. */
export async function record(policyPath, sessions, { files = {}, ...options } = {}) {
  const [dataDir, workspace] = [tempFolder(), tempFolder(files)];
  const network = { lookup: async () => ["127.0.0.1"] };
  const gateway = await createGateway({ policy: policyPath, dataDir, sandbox: "bubblewrap", network, ...options });
  for (const calls of sessions) {
    const session = await gateway.openSession({ workspace });
    for (const call of calls) await session.call(typeof call === "string" ? bash(call) : call);
  }
  await gateway.close();
  return join(dataDir, "audit");
}

/** The port of a web server on the loopback. */
export async function serve() {
  const server = createServer((_, response) => response.end("hello"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** Rewrites a log's entries, as whoever holds the folder could. `change` may return several. */
export function rewrite(dir, change) {
  const file = join(
    dir,
    readdirSync(dir).find((name) => name.endsWith(".jsonl")),
  );
  const entries = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const changed = entries.flatMap((entry) => (entry.details.input ? (change(entry) ?? entry) : entry));
  writeFileSync(file, changed.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
}

/** Stores a copy of a bundle with other parts under its own hash, and makes the entry name it. */
export function swapParts(dir, { details }, parts) {
  const bundle = unpackBundle(readFileSync(join(dir, "bundles", `${details.policy}.bundle`)), "");
  const bytes = packBundle({ ...bundle, ...parts });
  details.policy = hash("sha256", bytes);
  details.layers = [details.policy];
  mkdirSync(join(dir, "bundles"), { recursive: true });
  writeFileSync(join(dir, "bundles", `${details.policy}.bundle`), bytes);
}

export function json(args, options) {
  const { status, stdout, stderr } = gvagent([...args, "--json"], options);
  if (!stdout) throw new Error(stderr);
  return { status, ...JSON.parse(stdout) };
}

/** What a policy says to each call, by the command line. */
export function effects(policyPath, calls, workspace = tempFolder()) {
  const input = calls.map((call) => JSON.stringify(typeof call === "string" ? bash(call) : call)).join("\n");
  const { stdout, stderr } = gvagent(["check", "--batch", "--policy", policyPath, "--workspace", workspace], { input });
  if (!stdout) throw new Error(stderr);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).effect);
}
