import { createPublicKey, verify } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { Bundle } from "./bundle.js";

/** A signature lies beside its bundle, so that signing does not change the bundle's hash. */
export function signatureFile(bundleFile: string): string {
  return `${bundleFile}.sig`;
}

/** Throws unless the Ed25519 public key in `keyFile` signed the bundle at `path`. */
export function checkSignature(bundle: Bundle, path: string, keyFile: string): void {
  const file = signatureFile(path);
  if (!existsSync(file)) throw new Error(`${path}: a signed bundle is required, and there is no ${file}`);
  let valid: boolean;
  try {
    valid = verify(null, bundle.bytes, createPublicKey(readFileSync(keyFile)), readFileSync(file));
  } catch (cause) {
    throw new Error(`${keyFile}: not an Ed25519 public key in PEM form: ${(cause as Error).message}`, { cause });
  }
  if (!valid) throw new Error(`${path}: its signature was not made over these bytes with the key in ${keyFile}`);
}
