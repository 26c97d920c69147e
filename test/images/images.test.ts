import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { connectEngine } from "../../src/sandbox/docker/engine.js";
import { gvagent } from "../support/cli.js";
import { ROOT_IMAGE } from "../support/docker/root-image.mjs";
import { BUILD_MS, dockerEngine } from "../support/docker-engine.js";

const { host } = await dockerEngine();
const env = { DOCKER_HOST: host };
const docker = await connectEngine(env);

/** Runs an image as a sandbox does: a read-only root, no capabilities, no network. */
async function run(image, Cmd, User) {
  const output = new PassThrough();
  const HostConfig = {
    ReadonlyRootfs: true,
    CapDrop: ["ALL"],
    SecurityOpt: ["no-new-privileges"],
    NetworkMode: "none",
    Tmpfs: { "/tmp": "exec" },
  };
  const [[{ StatusCode }, container], printed] = await Promise.all([
    docker.run(image, Cmd, output, { User, HostConfig }),
    text(output),
  ]);
  await container.remove({ v: true });
  return { status: StatusCode, output: printed.replaceAll("\r", "") };
}

const COMMON = `
  cd; git init -q repo; cd repo; echo needle > a.txt; git add .
  git -c user.name=a -c user.email=a@example.com commit -qm first
  rg -l needle; setsid true; curl --version > /dev/null; test -s /etc/ssl/certs/ca-certificates.crt
  node -e 'process.stdout.write((parseInt(process.versions.node) >= 18) + "\\n")'`;

test.each([
  ["base", "id -u", "54321"],
  [
    "node",
    `echo 'int main() { return 0; }' > a.cc; echo '{"scripts":{"test":"make -s a && ./a && echo built"}}' > package.json
     npm test --silent --no-progress --no-update-notifier`,
    "built",
  ],
  ["python", "python -m venv env; env/bin/pip --version | cut -d' ' -f1", "pip"],
])(
  "the %s image works read-only as any user",
  async (name, script, printed) => {
    const { image } = await dockerEngine(name);
    expect(await run(image, ["bash", "-ec", `{ ${COMMON}\n${script}\n} 2>&1 | cat`], "54321:54321")).toEqual({
      status: 0,
      output: `a.txt\ntrue\n${printed}\n`,
    });
  },
  BUILD_MS,
);

test("with no name it builds all three and prints their tags", { timeout: BUILD_MS }, async () => {
  await Promise.all([dockerEngine("node"), dockerEngine("python")]);
  const cache = ["--cache-from", "gvagent/base", "gvagent/node", "gvagent/python"];
  expect(
    gvagent(["images", "build", "--base-image", ROOT_IMAGE, "--network", "none", ...cache], { env }),
  ).toMatchObject({
    status: 0,
    stdout: "gvagent/base\ngvagent/node\ngvagent/python\n",
  });
});

test.each([
  ["Not An Image", "invalid reference format"],
  ["gvagent-test/empty", "unable to find user root"],
])("a build from %s says why it failed and leaves the image as it was", async (base, cause) => {
  await text(await docker.importImage(Readable.from([Buffer.alloc(1024)]), { repo: "gvagent-test/empty" }));
  await docker.getImage("gvagent-test/empty").inspect();
  const id = async () => (await docker.getImage("gvagent/base").inspect()).Id;
  const before = await id();
  expect(gvagent(["images", "build", "--base-image", base, "--network", "none"], { env })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(`gvagent: cannot build gvagent/base: .*${cause}`),
  });
  expect(await id()).toBe(before);
});

test("a misspelt name builds nothing", () => {
  expect(gvagent(["images", "build", "pyton"], { env })).toEqual({
    status: 2,
    stdout: "",
    stderr: 'gvagent: there is no image "pyton"; choose from base, node, python\n',
  });
});

test("gvagent's own image runs it, with its libraries, and not as root", { timeout: BUILD_MS }, async () => {
  const { image } = await dockerEngine("gateway");
  expect((await docker.getImage(image).inspect()).Config.User).toBe("10001:10001");
  expect(await run(image, ["images", "build", "pyton"])).toEqual({
    status: 2,
    output: expect.stringContaining('there is no image "pyton"'),
  });
});
