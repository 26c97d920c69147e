import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../scripts/setup/programs.mjs";
import { inProject, tempFolder } from "./project.mjs";

const START_MS = 60_000;
const FINDINGS = "/v1/data/gvagent/guardrails/findings";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** While `work` runs, an OPA server has the built-in Rego and this data. `work` gets a function from input to findings. */
export async function withOpaServer(data, work) {
  const port = await freePort();
  const flags = [`--addr=127.0.0.1:${port}`, "--skip-version-check", "--log-level=error"];
  const files = [
    inProject("policies/guardrails"),
    join(tempFolder({ "data.json": JSON.stringify(data) }), "data.json"),
  ];
  const opa = [findProgram("opa"), "run", "--server", "--optimize-store-for-read-speed", ...flags, ...files];
  const child = spawn("setpriv", ["--pdeathsig=KILL", ...opa], { stdio: ["ignore", 2, 2] });
  const ended = once(child, "exit");
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });

  async function evaluate(input) {
    const sent = request({ host: "127.0.0.1", port, path: FINDINGS, method: "POST", agent });
    const [response] = await once(sent.end(JSON.stringify({ input })), "response");
    let body = "";
    response.setEncoding("utf8").on("data", (text) => {
      body += text;
    });
    await once(response, "end");
    assert.equal(response.statusCode, 200, body);
    return JSON.parse(body).result;
  }

  try {
    for (const deadline = Date.now() + START_MS; !(await evaluate({}).catch(() => false)); await sleep(50))
      assert.ok(child.exitCode === null && Date.now() < deadline, "the OPA server did not start");
    return await work(evaluate);
  } finally {
    agent.destroy();
    child.kill("SIGKILL");
    await ended;
  }
}
