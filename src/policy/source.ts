import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { isBundle } from "./bundle.js";

export const GUARDRAILS_FILE = /^guardrails\.ya?ml$/;
export const PROGRAMS_FILE = /^programs\.ya?ml$/;
const MAX_FILE_BYTES = 64 * 2 ** 20;

/** A policy as it lies on disk. */
export interface PolicySource {
  /** What errors put before a file's name. */
  folder: string;
  /** By path within the folder. The guardrails come first. */
  files: Record<string, string>;
  /** Set instead of `files` for a built bundle. */
  bundle?: Buffer;
  /** The real paths that a sandbox must not reach. */
  paths: string[];
}

/** The path of a file in the package's `policies/` folder. */
export function shippedFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#policies/${name}`);
}

export function defaultPolicyFile(): string {
  return shippedFile("default/guardrails.yaml");
}

export function readBytes(file: string): Buffer {
  if (statSync(file).size > MAX_FILE_BYTES) throw new Error(`${file}: it is larger than the limit of 64 MiB`);
  return readFileSync(file);
}

/** Line ends are made uniform, so that a bundle's hash does not depend on how git checked its files out. */
export function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

/** The files of a policy folder, by path within it. Hidden folders and installed packages are no part of it. */
export function listFolder(folder: string, within = ""): string[] {
  return readdirSync(join(folder, within))
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .sort()
    .map((name) => join(within, name))
    .flatMap((name) => (statSync(join(folder, name)).isDirectory() ? listFolder(folder, name) : [name]));
}

function readFolder(folder: string): PolicySource {
  const all = listFolder(folder);
  const guardrails = all.filter((name) => GUARDRAILS_FILE.test(name));
  const programs = all.filter((name) => PROGRAMS_FILE.test(name));
  const rego = all.filter((name) => name.endsWith(".rego") && !name.endsWith("_test.rego"));
  for (const twins of [guardrails, programs])
    if (twins.length > 1) throw new Error(`${folder}: it has both ${twins.join(" and ")}; keep one`);
  const stray = all.find((name) => /^[^/]*\.ya?ml$/.test(name) && /^guard/i.test(name) && !/\.test\./.test(name));
  if (guardrails.length === 0 && (rego.length === 0 || stray))
    throw new Error(`${folder}: it has no guardrails.yaml${stray ? `; is ${stray} misspelt?` : " and no .rego file"}`);
  const names = [...guardrails, ...programs, ...rego];
  return {
    folder,
    files: Object.fromEntries(names.map((name) => [name, textOf(readBytes(join(folder, name)))])),
    paths: ["", ...names].map((name) => realpathSync(join(folder, name))),
  };
}

/** Reads a guardrails file, a policy folder or a built bundle. */
export function readSource(path: string): PolicySource {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`${path}: there is no such policy file or folder`);
  if (stats.isDirectory()) return readFolder(path);
  if (path.endsWith(".rego")) throw new Error(`${path}: name the folder that holds it, not the Rego file`);
  const bytes = readBytes(path);
  const found = { folder: dirname(path), paths: stats.isFile() ? [realpathSync(path)] : [] };
  return isBundle(bytes)
    ? { ...found, files: {}, bundle: bytes }
    : { ...found, files: { [basename(path)]: textOf(bytes) } };
}
