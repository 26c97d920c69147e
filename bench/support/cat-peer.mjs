// A peer's `cat`. It has a process to itself, because a spawn costs more the larger the process that makes it.
import assert from "node:assert/strict";
import { runProgram, stdoutOf } from "./processes.mjs";
import { SRT_SETTINGS } from "./srt-settings.mjs";
import { burst } from "./timing.mjs";
import { CAT, checkProbe, PROBE } from "./workspace.mjs";

const PEERS = {
  spawn: () => ({ run: (command) => runProgram(["bash", "-c", command]) }),

  async srt() {
    const { SandboxManager } = await import("@anthropic-ai/sandbox-runtime");
    await SandboxManager.initialize(SRT_SETTINGS);
    async function run(command) {
      const result = await runProgram([await SandboxManager.wrapWithSandbox(command)], { shell: true });
      SandboxManager.cleanupAfterCommand();
      return result;
    }
    checkProbe(stdoutOf(await run(PROBE)));
    return { run, close: () => SandboxManager.reset() };
  },
};

export default async function catPeer({ peer, workspace }) {
  process.chdir(workspace);
  const { run, close } = await PEERS[peer]();
  const job = { run: () => run(CAT.command), check: (result) => assert.equal(stdoutOf(result), CAT.output) };
  return { burst: (count) => burst(job, count), close };
}
