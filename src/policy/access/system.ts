import { basename, dirname, join } from "node:path";
import { isWithin } from "../../analysis/paths.js";
import { entriesOf, realPathOf, statsOf } from "./disk.js";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** What programs need of /etc. The rest of it holds the host's accounts, keys and settings. */
const ETC =
  /^(?:alternatives|ld\.so\..*|os-release|localtime|timezone|protocols|services|mime\.types|terminfo|fonts|ca-certificates|crypto-policies|java.*|python[\d.]*|perl|inputrc|magic)$/;
const CERTIFICATES = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/ca-trust",
  "/etc/pki/tls/certs",
];
/** The parts of an installation that lie beside its programs. Never the whole prefix: it can hold credentials. */
const BESIDE = ["bin", "lib", "lib64", "libexec", "include", "versions", "version", "plugins", "pkg", "pyvenv.cfg"];

/** The part of the host that every sandbox may read. */
export interface SystemBase {
  paths: string[];
  /** The folders of the host's PATH, as real paths. */
  searchPath: string[];
}

function installationOf(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  if (!/^(?:s?bin|shims)$/.test(basename(folder)) || prefix === home || prefix === "/") return [folder];
  const more = prefix === join(home, ".local") ? [] : ["share", "conf", "src", "ssl", "VERSION", "go.env", "release"];
  const rustup = basename(prefix) === ".cargo" ? [join(home, ".rustup")] : [];
  const isGo = Boolean(statsOf(join(prefix, "go.env")));
  const beside = [...BESIDE, ...more].filter((name) => name !== "src" || isGo);
  return [folder, ...beside.map((name) => join(prefix, name)), ...rustup];
}

/** `apart` are the trees that have rules of their own: nothing in or above them becomes part of the base. */
export function systemBase(hostPath: string, home: string, apart: readonly string[]): SystemBase {
  const folders = hostPath.split(":").flatMap((folder) => (folder.startsWith("/") && realPathOf(folder)) || []);
  const searchPath = [...new Set(folders)].filter((folder) => !isWithin(home, folder) && folder !== "/tmp");
  const isFree = (path: string): boolean => !apart.some((each) => isWithin(path, each) || isWithin(each, path));
  const inSystem = (path: string): boolean => SYSTEM.some((each) => isWithin(path, each));
  // A project's own bin folder is a folder of programs, and the rest of that project is not an installation.
  const inProject = (folder: string): boolean =>
    basename(dirname(folder))[0] !== "." && Boolean(statsOf(join(folder, "../.git")));
  const toolchains = searchPath
    .filter((folder) => !inSystem(folder))
    .flatMap((folder) => (inProject(folder) ? [folder] : installationOf(folder, home)))
    .filter((path) => isFree(path) && realPathOf(path) === path);
  const etc = (entriesOf("/etc") ?? []).filter(({ name }) => ETC.test(name)).map(({ name }) => `/etc/${name}`);
  const paths = [...new Set([...SYSTEM, ...etc, ...CERTIFICATES, ...toolchains])].filter((path) => statsOf(path));
  return { paths, searchPath };
}
