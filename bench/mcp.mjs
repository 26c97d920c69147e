// A whole `cat` call from the official client to `gvagent mcp` on stdio, beside the same call through the library.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { catJob, withSession } from "./support/gateway.mjs";
import { inProject, tempFolder } from "./support/project.mjs";
import { atMost, row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { CAT, checkProbe, makeWorkspace, PROBE } from "./support/workspace.mjs";

async function withClient(work) {
  const client = new Client({ name: "bench", version: "1" });
  const args = [inProject("dist/cli/main.cjs"), "mcp", "--sandbox", "bubblewrap", "--workspace", makeWorkspace()];
  const env = { ...process.env, GVAGENT_DATA_DIR: tempFolder() };
  const bash = (command) => client.callTool({ name: "Bash", arguments: { command } });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  try {
    checkProbe((await bash(PROBE)).content[0].text);
    return await work({
      run: () => bash(CAT.command),
      check: ({ content }) => assert.equal(content[0].text, CAT.output),
    });
  } finally {
    await client.close();
  }
}

export default function mcp({ quick }) {
  return withSession({ workspace: makeWorkspace() }, (session) =>
    withClient(async (overMcp) => {
      const jobs = [overMcp, await catJob(session)];
      for (const job of jobs) await burst(job, quick ? 50 : 300);
      const times = await sideBySide(
        quick ? 3 : 15,
        jobs.map((job) => () => burst(job, 20)),
      );
      return [row("A whole cat call over MCP stdio, client included", "ours as a library", times, "ms", atMost(1.3))];
    }),
  );
}
