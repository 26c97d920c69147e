// An engine of its own with gvagent's images in it, for tests and benchmarks. Plain Node can import this.
import { execFile } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { finished, pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { TOOLS } from "../../../scripts/setup/programs.mjs";
import { startDaemon } from "./daemon.mjs";
import { buildGatewayImage } from "./gateway-image.mjs";
import { importRoot, ROOT_IMAGE, rootRecipe } from "./root-image.mjs";

const CLI = fileURLToPath(new URL("../../../dist/cli/main.cjs", import.meta.url));

async function save(docker, names, file) {
  const request = {
    path: "/images/get?",
    options: { names },
    method: "GET",
    isStream: true,
    statusCodes: { 200: true },
  };
  const archive = await promisify(docker.modem.dial).call(docker.modem, request);
  await pipeline(archive, createWriteStream(`${file}.${process.pid}`));
  renameSync(`${file}.${process.pid}`, file);
}

/**
 * `image(name)` gives the tag of "base", "node", "python" or "gateway" (gvagent itself). Every engine builds it with
 * the real command; earlier builds are kept under .tools, so an unchanged Dockerfile costs little.
 */
export async function startEngine() {
  const recipe = await rootRecipe();
  const cache = join(TOOLS, "images", recipe.id);
  mkdirSync(cache, { recursive: true });
  const daemon = await startDaemon();
  const { host, docker, online, stop } = daemon;

  async function build(name) {
    if (name === "gateway") return online(() => buildGatewayImage(daemon));
    const [tag, file] = [`gvagent/${name}`, join(cache, `${name}.tar`)];
    if (existsSync(file)) await finished((await docker.loadImage(file)).resume());
    else if (name === "base") await importRoot(daemon, recipe);
    // The engine would try to pull a root image that is not there.
    await docker.getImage(ROOT_IMAGE).inspect();
    const known = (await docker.listImages()).map(({ Id }) => Id);

    const flags = ["--base-image", ROOT_IMAGE, "--network", "host", "--cache-from", "gvagent/base", tag];
    const options = { env: { DOCKER_HOST: host }, maxBuffer: 2 ** 26 };
    await online(() => promisify(execFile)(process.execPath, [CLI, "images", "build", name, ...flags], options));
    const { Id } = await docker.getImage(tag).inspect();
    if (!known.includes(Id)) await save(docker, name === "base" ? [tag, ROOT_IMAGE] : [tag], file);
    return tag;
  }

  const built = new Map();
  let queue = Promise.resolve();
  function image(name) {
    if (!built.has(name)) {
      const parent = name === "base" ? undefined : image(name === "gateway" ? "node" : "base");
      const tag = queue.then(() => parent).then(() => build(name));
      queue = tag.catch(() => {});
      built.set(name, tag);
    }
    return built.get(name);
  }

  return { host, image, stop };
}
