import { realpathSync } from "node:fs";
import { createProgramTable, type ProgramTable } from "../analysis/programs/program-table.js";
import { linksOn } from "./access/disk.js";
import { bundleOf } from "./cache.js";
import { type Layer, openLayer } from "./layer.js";
import type { Lowered } from "./lower.js";
import { checkSignature } from "./signature.js";
import { defaultPolicyFile, readSource } from "./source.js";

export type Limits = Record<keyof Lowered["limits"], number>;

const DEFAULT_LIMITS: Limits = {
  max_file_size_mb: 4096,
  max_command_duration_s: 600,
  max_concurrent_tools: 8,
  max_tool_calls_per_turn: 200,
  max_memory_mb: 8192,
  max_processes: 1024,
  max_tmp_mb: 2048,
  cpus: 4,
};

export interface Policy {
  /** The base layer first. */
  layers: readonly [Layer, ...Layer[]];
  /** Only the base layer adds entries: a lower one could make a file operand look like text. */
  programs: ProgramTable;
  limits: Limits;
  /** Where the policy lies on disk. */
  paths: readonly string[];
  /** The symbolic links on the way there. */
  links: readonly string[];
}

export interface LoadOptions {
  cacheDir?: string;
  /** The public key that must have signed the base layer. */
  key?: string;
}

export function policyOf(
  layers: Policy["layers"],
  paths: readonly string[] = [],
  links: readonly string[] = [],
): Policy {
  const [base, ...lower] = layers;
  const limits = { ...DEFAULT_LIMITS, ...base.bundle.data.limits };
  for (const { bundle } of lower) {
    for (const [name, value] of Object.entries(bundle.data.limits) as [keyof Limits, number][])
      limits[name] = Math.min(limits[name], value);
  }
  // /tmp and HOME are memory, and must leave room for programs.
  if (!layers.some(({ bundle }) => bundle.data.limits.max_tmp_mb))
    limits.max_tmp_mb = Math.min(limits.max_tmp_mb, Math.floor(limits.max_memory_mb / 3));
  return { layers, limits, paths, links, programs: createProgramTable(base.bundle.manifest.programs) };
}

async function loadLayer(path: string, { cacheDir, key }: LoadOptions): Promise<{ layer: Layer; paths: string[] }> {
  const source = readSource(path);
  if (key && !source.bundle)
    throw new Error(`${path}: a signed bundle is required; see \`gvagent policy build --sign\``);
  const bundle = await bundleOf(source, path, cacheDir);
  if (key) checkSignature(bundle, path, key);
  return { layer: await openLayer(bundle), paths: key ? [...source.paths, realpathSync(key)] : source.paths };
}

/** Loads a policy from its layers' paths, the base first. With none, the default policy. */
export async function loadPolicy(paths: readonly string[], options: LoadOptions = {}): Promise<Policy> {
  const [first = defaultPolicyFile(), ...rest] = paths;
  const base = await loadLayer(first, options);
  const lower = await Promise.all(rest.map((path) => loadLayer(path, { cacheDir: options.cacheDir })));
  const onDisk = [...(paths.length > 0 ? [base] : []), ...lower].flatMap((each) => each.paths);
  return policyOf(
    [base.layer, ...lower.map((each) => each.layer)],
    onDisk,
    [...paths, options.key ?? []].flat().flatMap(linksOn),
  );
}
