// One engine serves every test file of a run. It starts when the first of them asks for an image.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default async function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), "gv-engine-"));
  let engine;
  const server = createServer(async (request, response) => {
    try {
      engine ??= import("./engine.mjs").then(({ startEngine }) => startEngine());
      const { host, image } = await engine;
      response.end(JSON.stringify({ host, image: await image(request.url.slice(1)) }));
    } catch (error) {
      response.end(JSON.stringify({ error: error.message.slice(-4000) }));
    }
  });
  await once(server.listen(join(folder, "sock")), "listening");
  project.provide("engineKeeper", server.address());

  return async () => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
    await (await engine?.catch(() => undefined))?.stop();
  };
}
