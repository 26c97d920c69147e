import { once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { inject } from "vitest";

/** A time limit for a test or hook that may be the one to build an image. */
export const BUILD_MS = 900_000;

/**
 * The run's own Docker engine: `host` is its DOCKER_HOST, and `image` the tag of "base", "node", "python" or "gateway"
 * in it. Await this at the top of a test file, where no time limit applies, or allow `BUILD_MS`.
 */
export async function dockerEngine(name = "base") {
  const [response] = await once(
    get({ socketPath: inject("engineKeeper"), path: `/${name}`, agent: false }),
    "response",
  );
  const { error, host, image } = await json(response);
  if (error) throw new Error(`no Docker engine with the ${name} image: ${error}`);
  return { host, image };
}
