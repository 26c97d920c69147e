import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { VERSION } from "../../version.js";
import { homeOf } from "./homes.js";

const TIMEOUT_MS = 30_000;

export type Request = <Result>(method: string, params: object) => Promise<Result>;

/** Asks Codex itself, through its app server: only it knows how its layers of settings add up. One request at a time. */
export async function withCodexServer<T>(work: (request: Request) => Promise<T>): Promise<T> {
  mkdirSync(homeOf("codex"), { recursive: true, mode: 0o700 });
  const child = spawn("codex", ["app-server"], { cwd: "/", timeout: TIMEOUT_MS });
  let said = "";
  child.stderr.on("data", (chunk) => {
    said = (said + chunk).slice(-1000);
  });
  child.on("error", ({ message }) => {
    said = `${message}; is codex on PATH?`;
  });
  child.stdin.on("error", () => {});
  const closed = new Promise((resolve) => child.once("close", resolve));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let count = 0;

  const request: Request = async (method, params) => {
    const id = ++count;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const reply = JSON.parse(line.value);
      if (reply.id !== id || reply.method) continue;
      if (reply.error) throw new Error(`codex app-server: ${method}: ${reply.error.message}`);
      return reply.result;
    }
    await closed;
    throw new Error(`codex app-server gave no answer to ${method}: ${said.trim()}`);
  };

  try {
    await request("initialize", { clientInfo: { name: "gvagent", version: VERSION } });
    child.stdin.write('{"method":"initialized"}\n');
    return await work(request);
  } finally {
    child.stdin.end();
    await closed;
  }
}
