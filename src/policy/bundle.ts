import { hash } from "node:crypto";
import { createTar, parseTar } from "nanotar";
import type { ProgramEntries } from "../analysis/programs/entry.js";
import type { Lowered } from "./lower.js";

const FORMAT = 1;

export interface Manifest {
  format: number;
  name: string;
  programs: ProgramEntries;
  /** The names that the author's rules give. */
  rules: string[];
  /** The files that the bundle was built from, for whoever audits it. */
  sources: Record<string, string>;
}

export interface BundleParts {
  manifest: Omit<Manifest, "format">;
  data: Lowered;
  guardrails: Uint8Array;
  rules?: Uint8Array;
}

/** Everything that a decision depends on, so that it can be made again by any later release. */
export interface Bundle extends BundleParts {
  bytes: Uint8Array;
  hash: string;
}

/** A plain tar file, the same for the same parts. */
export function packBundle({ manifest, data, guardrails, rules }: BundleParts): Uint8Array {
  const files = [
    { name: "manifest.json", data: JSON.stringify({ format: FORMAT, ...manifest }) },
    { name: "data.json", data: JSON.stringify(data) },
    { name: "guardrails.wasm", data: guardrails },
    ...(rules ? [{ name: "rules.wasm", data: rules }] : []),
  ];
  return createTar(files, { attrs: { mtime: 0 } });
}

export function isBundle(bytes: Buffer): boolean {
  return bytes.toString("latin1", 0, 14) === "manifest.json\0";
}

export function unpackBundle(given: Uint8Array, name: string): Bundle {
  // The reader takes a view's whole buffer.
  const bytes = new Uint8Array(given);
  try {
    const files = new Map(parseTar(bytes).map((file) => [file.name, file]));
    const [manifest, data] = ["manifest.json", "data.json"].map((each) => JSON.parse(files.get(each)?.text ?? ""));
    const guardrails = files.get("guardrails.wasm")?.data;
    if (manifest.format !== FORMAT)
      throw new Error(`its format is ${manifest.format}, and this release reads ${FORMAT}`);
    if (!guardrails) throw new Error("guardrails.wasm is missing");
    const rules = files.get("rules.wasm")?.data;
    if (!rules && Object.keys(manifest.sources).some((each) => each.endsWith(".rego")))
      throw new Error("rules.wasm is missing");
    return { manifest, data, guardrails, rules, bytes, hash: hash("sha256", bytes) };
  } catch (cause) {
    throw new Error(`${name}: not a whole policy bundle: ${(cause as Error).message}`, { cause });
  }
}
