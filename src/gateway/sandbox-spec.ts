import { dirname } from "node:path";
import { isLoopback } from "../analysis/destinations.js";
import { isWithin } from "../analysis/paths.js";
import type { DataPaths } from "../config/settings.js";
import { linksOn } from "../policy/access/disk.js";
import type { Policy } from "../policy/policy.js";
import type { Egress, SandboxSpec } from "../sandbox/spec.js";
import type { Place } from "./place.js";

const MB = 2 ** 20;
const MAX_FORWARDED_RANGE = 32;
/** A program without capabilities cannot listen below this. */
const FIRST_FREE_PORT = 1024;

/** The ports of the host's loopback that allow rules name. A client reaches those without knowing of the proxy. */
export function forwardedPorts({ layers }: Policy): number[] {
  const rules = Object.values(layers[0].bundle.data.hosts).flat();
  const ports = rules
    .filter(
      ({ effect, name = "", low, high }) => effect === "allow" && isLoopback(name) && high - low < MAX_FORWARDED_RANGE,
    )
    .flatMap(({ low, high }) => Array.from({ length: high - low + 1 }, (_, i) => low + i));
  return [...new Set(ports)].filter((port) => port >= FIRST_FREE_PORT);
}

/** The parts of a policy that a sandbox is built from. While these stay the same, it outlives a reload. */
export function shapeOf(policy: Policy): string {
  const lists = policy.layers.map(({ bundle: { data } }) => [data.paths, data.declares, data.any_program]);
  const { environment, credentials } = policy.layers[0].bundle.data;
  return JSON.stringify([lists, policy.limits, policy.paths, environment, credentials, forwardedPorts(policy)]);
}

export function specOf(
  place: Place,
  data: DataPaths,
  egress: Egress,
  placeholders: Record<string, string>,
): SandboxSpec {
  const { workspace, home, access, policy } = place;
  const { limits, layers, paths } = policy;
  const holder = paths.find((path) => isWithin(workspace, path));
  if (holder) throw new Error(`the policy folder ${holder} holds the workspace, so a call could add rules to it`);
  // No mount can hold a link in place.
  const isLoose = (link: string): boolean =>
    access.grants.some(({ path, writable }) => writable && isWithin(link, path)) &&
    access.protectionOf(dirname(link)) === "open";
  const loose = [...policy.links, ...linksOn(data.root)].find(isLoose);
  if (loose)
    throw new Error(`a call could replace the link ${loose}; name the policy and the data folder by their real paths`);
  const passed = layers[0].bundle.data.environment.map((name) => [name, process.env[name]]);
  return {
    workspace,
    home,
    links: place.links ?? [],
    system: access.system,
    grants: access.grants,
    guarded: access.guarded,
    survey: access.survey,
    searchPath: access.searchPath,
    environment: { ...Object.fromEntries(passed.filter(([, value]) => value !== undefined)), ...placeholders },
    limits: {
      memoryBytes: Math.floor(limits.max_memory_mb * MB),
      processes: limits.max_processes,
      cpus: limits.cpus,
      tmpBytes: Math.ceil(limits.max_tmp_mb * MB),
      fileBytes: Math.floor(limits.max_file_size_mb * MB),
    },
    egress,
    setAsideDir: data.setAside,
  };
}
