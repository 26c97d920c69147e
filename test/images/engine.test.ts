import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectEngine, engineAddress } from "../../src/sandbox/docker/engine.js";
import { tempFolder } from "../support/folders.js";

async function serve(answer, ...address) {
  const server = createServer((_, response) => response.end(answer));
  onTestFinished(() => server.close());
  await once(server.listen(...address), "listening");
  return server.address();
}

test("an engine on the loopback is local", async () => {
  const { port } = await serve("OK", 0, "127.0.0.1");
  expect(String(await (await connectEngine({ DOCKER_HOST: `tcp://127.0.0.1:${port}` })).ping())).toBe("OK");
});

test("the environment that is passed wins over the process's own", async () => {
  const { port } = await serve("another", 0, "127.0.0.1");
  vi.stubEnv("DOCKER_HOST", `tcp://127.0.0.1:${port}`);
  onTestFinished(() => vi.unstubAllEnvs());
  const socket = await serve("OK", join(tempFolder(), "sock"));
  expect(String(await (await connectEngine({ DOCKER_HOST: `unix://${socket}` })).ping())).toBe("OK");
});

test("a missing socket is named, with the fix", async () => {
  const host = `unix://${tempFolder()}/sock`;
  await expect(connectEngine({ DOCKER_HOST: host })).rejects.toThrow(`${host}: there is no such socket. Start Docker`);
});

test("a file that nothing listens on is told apart", async () => {
  const host = `unix://${tempFolder({ sock: "" })}/sock`;
  await expect(connectEngine({ DOCKER_HOST: host })).rejects.toThrow("nothing is listening there");
});

test("another server is not taken for Docker", async () => {
  const socket = await serve("<html>", join(tempFolder(), "sock"));
  await expect(connectEngine({ DOCKER_HOST: `unix://${socket}` })).rejects.toThrow("is not Docker");
});

// Only the address is judged here, so nothing would be dialled even if the guard failed.
test.each(["tcp://build.invalid:2376", "ssh://ada:secret@localhost", "tcp://localhost.invalid", "unix://", "nonsense"])(
  "%s is refused",
  (host) => {
    expect(() => engineAddress(host)).toThrow(/^(?!.*secret).*is not an engine on this machine/);
  },
);
