// A whole `cat` call in a container, on an engine that the benchmark starts.
import assert from "node:assert/strict";
import { finished } from "node:stream/promises";
import Docker from "dockerode";
import { startEngine } from "../test/support/docker/engine.mjs";
import { catJob, withSession } from "./support/gateway.mjs";
import { faster, row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { CAT, makeWorkspace } from "./support/workspace.mjs";

/** In a container of the same image that is running already. The engine removes it when it stops. */
async function dockerExecJob(host, image) {
  const engine = new Docker({ socketPath: host.slice("unix://".length), host: undefined, protocol: "http" });
  const workspace = makeWorkspace();
  const container = await engine.createContainer({
    Image: image,
    Cmd: ["sleep", "infinity"],
    WorkingDir: workspace,
    HostConfig: { NetworkMode: "none", Binds: [`${workspace}:${workspace}`] },
  });
  await container.start();
  return {
    async run() {
      const exec = await container.exec({ Cmd: ["bash", "-c", CAT.command], AttachStdout: true, AttachStderr: true });
      const stream = await exec.start({});
      const chunks = [];
      const sink = { write: (chunk) => chunks.push(chunk) };
      engine.modem.demuxStream(stream, sink, sink);
      await finished(stream);
      return { output: chunks.join(""), code: (await exec.inspect()).ExitCode };
    },
    check: (result) => assert.deepEqual(result, { output: CAT.output, code: 0 }),
  };
}

export default async function docker({ quick }) {
  const engine = await startEngine();
  // A container outlives an engine that is not stopped in order.
  let stopped;
  const stop = () => (stopped ??= engine.stop());
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop().finally(() => process.exit(2)));
  try {
    process.env.DOCKER_HOST = engine.host;
    const image = await engine.image("base");
    const theirs = await dockerExecJob(engine.host, image);
    return await withSession({ workspace: makeWorkspace(), sandbox: { type: "docker", image } }, async (session) => {
      const ours = await catJob(session);
      await burst(ours, quick ? 50 : 300);
      const times = await sideBySide(quick ? 3 : 15, [() => burst(ours, 20), () => burst(theirs, 8)]);
      const work = "A whole cat call on Docker, audit synced, calls 10 ms apart";
      return [row(work, "docker exec through dockerode", times, "ms", faster(10))];
    });
  } finally {
    await stop();
  }
}
