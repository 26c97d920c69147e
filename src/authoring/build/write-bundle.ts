import { createPrivateKey, type KeyObject, randomUUID, sign } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isBundle } from "../../policy/bundle.js";
import { bundleOf } from "../../policy/cache.js";
import { signatureFile } from "../../policy/signature.js";
import { readSource } from "../../policy/source.js";

export interface BuildOptions {
  output: string;
  /** An Ed25519 private key in PEM form. */
  keyFile?: string;
}

export interface Built {
  hash: string;
  bundle: string;
  signature?: string;
}

function readKey(file: string): KeyObject {
  try {
    const key = createPrivateKey(readFileSync(file));
    if (key.asymmetricKeyType !== "ed25519") throw new Error(`its type is ${key.asymmetricKeyType}`);
    return key;
  } catch (cause) {
    const fault = `${file}: not an unencrypted Ed25519 private key in PEM form (${(cause as Error).message})`;
    throw new Error(`${fault}; \`openssl genpkey -algorithm ed25519\` makes one`, { cause });
  }
}

/** A slip of the hand must not cost a source file or a key. */
function refuseOtherFile(output: string): void {
  const stats = statSync(output, { throwIfNoEntry: false });
  if (stats && !(stats.isFile() && (stats.size === 0 || isBundle(readFileSync(output)))))
    throw new Error(`${output}: it exists and is not a policy bundle; name another file`);
}

/** A gateway that watches the file never reads half of it. */
function replace(file: string, bytes: Uint8Array): void {
  const partial = `${file}.${randomUUID()}`;
  try {
    writeFileSync(partial, bytes, { flush: true });
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** Builds the policy at `path`, never from a cache. A bundle is taken as it is, so that one can be signed later. */
export async function writeBundle(path: string, { output, keyFile }: BuildOptions): Promise<Built> {
  refuseOtherFile(output);
  const key = keyFile === undefined ? undefined : readKey(keyFile);
  const { bytes, hash } = await bundleOf(readSource(path), path);
  const signature = signatureFile(output);
  mkdirSync(dirname(output), { recursive: true });
  if (key) replace(signature, sign(null, bytes, key));
  // A signature of other bytes would only mislead.
  else if (existsSync(output) && !readFileSync(output).equals(bytes)) rmSync(signature, { force: true });
  replace(output, bytes);
  return { hash, bundle: output, ...(key && { signature }) };
}
