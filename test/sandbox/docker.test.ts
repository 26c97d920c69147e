import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.js";
import { connectEngine } from "../../src/sandbox/docker/engine.js";
import { CLI } from "../support/cli.js";
import { dockerEngine } from "../support/docker-engine.js";
import { tempFolder } from "../support/folders.js";
import { eventually, sessionsOf } from "../support/sessions.js";
import { sandboxContract } from "./contract/suite.js";

const { host, image } = await dockerEngine("node");
process.env.DOCKER_HOST = host;
const engine = await connectEngine(process.env);
const open = sessionsOf(createGateway, { sandbox: { type: "docker", image } });
const sandboxes = () => engine.listContainers({ all: true, filters: { label: ["gvagent.sandbox"] } });

sandboxContract(open, { liveMasks: false });

test("the container has a read-only root, no network, no log, and the runtime that was asked for", async () => {
  const { session } = await open({ sandbox: { image, runtime: "runc" } });
  await session.start();
  const [{ Id }] = await sandboxes();
  expect((await engine.getContainer(Id).inspect()).HostConfig).toMatchObject({
    ReadonlyRootfs: true,
    NetworkMode: "none",
    LogConfig: { Type: "none" },
    Runtime: "runc",
  });
  await session.close();
  expect(await sandboxes()).toEqual([]);
});

test.each([
  [{ image: "gvagent/absent" }, "there is no image gvagent/absent"],
  [{ image, runtime: "absent" }, "absent"],
])("%o is a failure that names its cause", async (sandbox, cause) => {
  const { bash } = await open({ sandbox });
  expect(await bash("true")).toMatchObject({ status: "failed", output: expect.stringContaining(cause) });
});

test("a killed gateway's container goes, and so does one that it never started, but not a live gateway's", async () => {
  const env = { PATH: process.env.PATH, HOME: tempFolder(), DOCKER_HOST: host };
  const child = spawn(process.execPath, [CLI, "exec", "--image", image, "-c", "echo up; sleep 600"], {
    cwd: tempFolder(),
    env,
  });
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "exit");
  await eventually(async () => expect(await sandboxes()).toEqual([]));

  const namespace = readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
  const names = [
    `gvagent-${namespace}-${child.pid}-dead`,
    `gvagent-${namespace}-${process.ppid}-live`,
    `gvagent-1-${child.pid}-unseen`,
  ];
  for (const name of names) {
    const container = await engine.createContainer({
      name,
      Image: image,
      Cmd: ["true"],
      Labels: { "gvagent.sandbox": "" },
    });
    onTestFinished(() => container.remove().catch(() => {}));
  }
  const { session } = await open();
  await session.start();
  await session.close();
  expect((await sandboxes()).map(({ Names }) => Names[0].slice(1)).sort()).toEqual(names.slice(1).sort());
});

test("it is the default where bubblewrap cannot run", async () => {
  const broken = tempFolder({ bwrap: "#!/bin/sh\necho no namespaces here >&2; exit 1\n" });
  chmodSync(`${broken}/bwrap`, 0o755);
  await dockerEngine("base");
  const { PATH } = process.env;
  process.env.PATH = `${broken}:${PATH}`;
  const { session } = await open({ sandbox: undefined }).finally(() => Object.assign(process.env, { PATH }));
  expect(await session.start()).toMatchObject({ sandbox: "docker" });
});
