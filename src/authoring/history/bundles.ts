import { statSync } from "node:fs";
import { join } from "node:path";
import { bundleFile, readBundle } from "../../audit/bundles.js";
import { type Bundle, unpackBundle } from "../../policy/bundle.js";

const MAX_BYTES = 256 * 2 ** 20;

/** A bundle from an audit folder, checked against its hash. Nothing in it is run. */
export function storedBundle(dir: string, hash: string): Bundle {
  const file = bundleFile(hash);
  const stats = statSync(join(dir, file), { throwIfNoEntry: false });
  // A pipe or a device would never end.
  if (stats && (!stats.isFile() || stats.size > MAX_BYTES)) throw new Error(`${file}: not a file of at most 256 MiB`);
  return unpackBundle(readBundle(dir, hash), file);
}
