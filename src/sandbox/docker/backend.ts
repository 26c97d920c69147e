import { type Duplex, PassThrough } from "node:stream";
import type Docker from "dockerode";
import type { Backend, Cover } from "../backend.js";
import { STANDARD_PATH } from "../host-programs.js";
import { isAbandoned } from "../owner.js";
import { lastWordsOf } from "../streams.js";
import { containerOptions, LABEL } from "./container.js";
import { connectEngine } from "./engine.js";

const DEFAULT_IMAGE = "gvagent/base";

export interface DockerOptions {
  image?: string;
  /** An OCI runtime that the engine knows, such as gVisor's `runsc`. */
  runtime?: string;
}

/** A gateway that is killed between creating a container and starting it leaves one that nothing else removes. */
async function removeAbandoned(engine: Docker): Promise<void> {
  const all = await engine.listContainers({ all: true, filters: { label: [LABEL] } });
  const abandoned = all.filter(({ Names }) => Names.some((name) => isAbandoned(name.slice(1))));
  await Promise.allSettled(abandoned.map(({ Id }) => engine.getContainer(Id).remove({ force: true, v: true })));
}

async function environmentOf(engine: Docker, image: string): Promise<Record<string, string>> {
  const { Config } = await engine
    .getImage(image)
    .inspect()
    .catch((error) => {
      if (error.statusCode !== 404) throw error;
      throw new Error(`there is no image ${image}; pull it, or make gvagent's own with \`gvagent images build\``);
    });
  const variables = (Config.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2));
  return { PATH: STANDARD_PATH.join(":"), ...Object.fromEntries(variables) };
}

/** The library's own `attach` sends its options as a body, which the engine passes on as the container's input. */
function attach({ modem }: Docker, id: string): Promise<Duplex> {
  const options = { stream: true, stdin: true, stdout: true, stderr: true };
  const request = { path: `/containers/${id}/attach?`, method: "POST", options, file: Buffer.alloc(0) };
  const upgrade = { hijack: true, openStdin: true, isStream: true, statusCodes: { 200: true } };
  return new Promise((resolve, reject) => {
    modem.dial({ ...request, ...upgrade }, (error, stream) => (error ? reject(error) : resolve(stream as Duplex)));
  });
}

function keyOf({ kind, identity, path }: Cover): string {
  return `${kind} ${identity} ${path}`;
}

/** One container a session. Its mounts are fixed when it starts. */
export function docker({ image = DEFAULT_IMAGE, runtime }: DockerOptions): Backend {
  return async (spec, scratch, firstCovers) => {
    const engine = await connectEngine(process.env);
    const [info, environment, covers] = await Promise.all([
      engine.info(),
      environmentOf(engine, image),
      firstCovers(),
      removeAbandoned(engine),
    ]);
    // A rootless engine's root is the user, and owns the user's files.
    const isRootless = info.SecurityOptions?.includes("name=rootless");
    const user = isRootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`;
    const container = await engine.createContainer(
      containerOptions(spec, scratch, covers, { image, runtime, user, cpus: info.NCPU }),
    );
    const remove = (): Promise<unknown> => container.remove({ force: true, v: true }).catch(() => {});
    const [output, errors] = [new PassThrough(), new PassThrough()];
    const said = lastWordsOf(errors);
    let input: Duplex | undefined;
    try {
      input = await attach(engine, container.id);
      engine.modem.demuxStream(input, output, errors);
      await container.start();
    } catch (error) {
      input?.destroy();
      await remove();
      throw error;
    }
    const mounted = new Set(covers.map(keyOf));
    const removed = container.wait({ condition: "removed" }).catch(() => {});
    return {
      input,
      output,
      environment,
      cgroups: Boolean(info.MemoryLimit && info.PidsLimit),
      cover: async (wanted) => wanted.every((cover) => mounted.has(keyOf(cover))),
      ended: removed.then(() => {
        input.destroy();
        return said();
      }),
      kill: () => void remove(),
    };
  };
}
