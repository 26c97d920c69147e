import assert from "node:assert/strict";
import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { inProject } from "./project.mjs";

/** Runs a program to its end. Its input is /dev/null, since bash reads start-up files when that is a socket. */
export async function runProgram([program, ...args], options = {}) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const [stdout, stderr] = [[], []];
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  const [code] = await once(child, "close");
  return { program, code, stdout, stderr };
}

/** What a program that succeeded printed. Any other throws. */
export function stdoutOf({ program, code, stdout, stderr }) {
  assert.equal(code, 0, `${program.slice(0, 80)} ended with ${code}: ${Buffer.concat(stderr)}`);
  return Buffer.concat(stdout).toString();
}

/**
 * Runs a file of bench/support/ in a process of its own while `work` runs. That file default-exports a function from
 * `settings` to an object of async methods, and `work` gets `ask(method, ...args)`.
 */
export async function withProcess(file, settings, work) {
  const child = fork(inProject("bench/support/remote.mjs"), [file, JSON.stringify(settings)], { execArgv: [] });
  const ended = once(child, "exit");
  async function answer() {
    const [{ value, error }] = await Promise.race([once(child, "message"), ended.then(() => [{ error: "it ended" }])]);
    if (error) throw new Error(`${file}: ${error}`);
    return value;
  }
  try {
    await answer();
    return await work((...request) => {
      child.send(request);
      return answer();
    });
  } finally {
    if (child.connected) child.disconnect();
    await ended;
  }
}
