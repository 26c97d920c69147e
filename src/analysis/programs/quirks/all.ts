import { wordsOf } from "../notation.js";
import type { Quirk } from "../run.js";
import { shell } from "../shells.js";
import { GIT_PROGRAMS } from "../table/git.js";
import { applyPatch } from "./apply-patch.js";
import { compressor, tar, unzip, zip } from "./archives.js";
import { awk } from "./awk.js";
import { mysql, psql, redis, sqlite3 } from "./databases.js";
import { curl, wget } from "./downloads.js";
import { cat, chmod, grep, ln, mv, rg, tee, yq } from "./file-tools.js";
import { find, xargs } from "./find.js";
import { git, gitProgram } from "./git.js";
import { cargo, npm, packageRunner, pnpm, yarn } from "./packages.js";
import { sed } from "./sed.js";
import { aws, docker, gh, kubectl, terraform } from "./services.js";
import { lookup, socat } from "./sockets.js";
import { rsync, ssh } from "./ssh.js";
import { eachScript, env, login, parallel, sudo } from "./wrappers.js";

const BY_NAMES: Record<string, Quirk> = {
  "sh bash dash zsh ksh mksh ash rbash fish csh tcsh": shell,
  "awk gawk mawk nawk": awk,
  "grep egrep fgrep zgrep": grep,
  "tar bsdtar": tar,
  "unzip 7z 7za 7zr": unzip,
  "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd": compressor,
  "sudo doas": sudo,
  "su runuser chroot unshare nsenter script": login,
  "hyperfine concurrently": eachScript,
  "npx pnpx bunx uvx bun uv pipx corepack": packageRunner,
  "yarn yarnpkg": yarn,
  "ssh scp sftp": ssh,
  "dig nslookup host": lookup,
  "docker podman nerdctl docker-compose": docker,
  "kubectl oc": kubectl,
  "terraform tofu": terraform,
  "mysql mariadb": mysql,
  "redis-cli valkey-cli": redis,
  [GIT_PROGRAMS]: gitProgram,
  aws,
  cargo,
  cat,
  chmod,
  curl,
  env,
  find,
  gh,
  git,
  ln,
  mv,
  "apply_patch applypatch": applyPatch,
  npm,
  parallel,
  pnpm,
  psql,
  rg,
  rsync,
  sed,
  socat,
  sqlite3,
  tee,
  wget,
  xargs,
  yq,
  zip,
};

export const QUIRKS: ReadonlyMap<string, Quirk> = new Map(
  Object.entries(BY_NAMES).flatMap(([names, quirk]) => wordsOf(names).map((name) => [name, quirk] as const)),
);
