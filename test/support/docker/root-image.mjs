// No image is pulled. The first one is made from this machine's own release, package sources and authorities.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";

export const ROOT_IMAGE = "gvagent-test/root";

const AUTHORITIES = "/usr/local/share/ca-certificates";
const run = promisify(execFile);

/** Lines for sources.list, for the distribution's own packages. */
async function aptSources() {
  const format = ["--format", "$(ORIGIN) deb $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages"];
  const { stdout } = await run("apt-get", ["indextargets", ...format]);
  return [...new Set(stdout.match(/(?<=^(?:Debian|Ubuntu) ).*/gm))];
}

/** What the root image is made from, and a name that changes when that does. */
export async function rootRecipe() {
  if ((await aptSources()).length === 0) await run("apt-get", ["update"]);
  const sources = await aptSources();
  const [, suite] = /^VERSION_CODENAME="?(\w+)/m.exec(readFileSync("/etc/os-release", "utf8"));
  const authorities = readFileSync("/etc/ssl/certs/ca-certificates.crt");
  const id = createHash("sha256").update(sources.join()).update(authorities).digest("hex").slice(0, 12);
  return { suite, sources, id };
}

export async function importRoot({ docker, folder }, { suite, sources }) {
  const tarball = join(folder, "root.tar");
  await run("mmdebstrap", [
    ...["--quiet", "--variant=apt", "--include=ca-certificates", "--dpkgopt=force-unsafe-io"],
    ...["doc", "man", "locale"].map((kind) => `--dpkgopt=path-exclude=/usr/share/${kind}/*`),
    ...(existsSync(AUTHORITIES)
      ? [`--setup-hook=mkdir -p "$1"${AUTHORITIES}`, `--setup-hook=sync-in ${AUTHORITIES} ${AUTHORITIES}`]
      : []),
    ...[suite, tarball, ...sources],
  ]);
  await finished((await docker.importImage(tarball, { repo: ROOT_IMAGE })).resume());
}
