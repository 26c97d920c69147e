import Docker from "dockerode";

const DEFAULT_HOST = "unix:///var/run/docker.sock";
const LOOPBACK = /^(?:tcp:\/\/)?(localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::(\d{1,5}))?\/?$/;
const PING_MS = 10_000;

const NOT_RUNNING = "Start Docker, or set DOCKER_HOST to the socket of an engine that is running.";
const CAUSES: Record<string, string> = {
  ENOENT: `there is no such socket. ${NOT_RUNNING}`,
  ECONNREFUSED: `nothing is listening there. ${NOT_RUNNING}`,
  EACCES: "this user may not open the socket. Join the group that owns it, or set DOCKER_HOST to a rootless engine.",
  ABORT_ERR: `it did not answer in ${PING_MS / 1000} s.`,
};

/** Every field is given, because dockerode fills a missing one from this process's own environment. */
export function engineAddress(dockerHost: string): Docker.DockerOptions {
  const socketPath = /^unix:\/\/(.+)/.exec(dockerHost)?.[1];
  if (socketPath) return { socketPath, host: undefined, port: undefined, protocol: "http" };
  const [, host, port = "2375"] = LOOPBACK.exec(dockerHost) ?? [];
  if (host) return { socketPath: undefined, host: host.replace(/[[\]]/g, ""), port: Number(port), protocol: "http" };
  throw new Error(
    `DOCKER_HOST is ${dockerHost.replace(/\/\/.*@/, "//")}, which is not an engine on this machine. ` +
      "A sandbox mounts this machine's folders, so it must be unix:///PATH or tcp://localhost:PORT.",
  );
}

/** A client for the engine that `DOCKER_HOST` names, or for the default one, once that engine has answered. */
export async function connectEngine(env: NodeJS.ProcessEnv): Promise<Docker> {
  const dockerHost = env.DOCKER_HOST || DEFAULT_HOST;
  const docker = new Docker(engineAddress(dockerHost));
  try {
    // dockerode's types leave out the options that `ping` takes.
    const ping: (options: { abortSignal: AbortSignal }) => Promise<unknown> = docker.ping.bind(docker);
    const answer = await ping({ abortSignal: AbortSignal.timeout(PING_MS) });
    if (String(answer) !== "OK") throw new Error("what answers there is not Docker.");
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new Error(`cannot reach the Docker engine at ${dockerHost}: ${CAUSES[code] ?? message}`, { cause: error });
  }
  return docker;
}
