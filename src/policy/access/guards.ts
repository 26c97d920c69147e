import { isUtf8 } from "node:buffer";
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { childOf, isWithin } from "../../analysis/paths.js";
import { parseGlob } from "../patterns/glob.js";
import { entriesOf, ifReachable, realPathOf, statsOf } from "./disk.js";
import { isExcepted, isListed, type PathList, type PathLists, reaches, withSlash } from "./rules.js";

export type Protection = "hidden" | "readonly" | "open";

/** A path whose protection differs from that of the folder that it is in. */
export interface Guard {
  /** The path that the policy matches. */
  name: string;
  /** Where that leads: the same, but for a symbolic link. */
  path: string;
  protection: Protection;
}

/** Is told of each folder before it is read, and of the protection that the sandbox gives it. */
type Enter = (folder: string, protection: Protection) => void;

export interface Guards {
  protectionOf(path: string): Protection;
  /** Whether a folder is hidden with all that is in it. */
  isOpaque(folder: string): boolean;
  /** The name under which a restricting pattern may know a real path, if that differs. */
  spelling(path: string): string | undefined;
  /** The guards at and below a path that lies in a folder with the protection `around`. */
  survey(path: string, around: Protection, enter?: Enter): Guard[];
}

export interface GuardOptions {
  layers: readonly PathLists[];
  /** Hidden whatever the lists say. */
  reserved: readonly string[];
  /** Real paths that the lists know under another name. */
  aliases: readonly { real: string; written: string }[];
}

/** A name that no pattern is expected to single out. */
const ANY_CHILD = "\u0001";
const NOT_UTF8 = "\ufffd";

export function createGuards({ layers, reserved, aliases }: GuardOptions): Guards {
  const restricting: PathList[] = layers.flatMap(({ allow, deny, readonly }) => [
    deny,
    readonly,
    { rules: allow?.exceptions ?? [], exceptions: [] },
  ]);
  const lastNames = restricting
    .flatMap(({ rules }) => rules)
    .map(({ segments, root }) => parseGlob(segments.at(-1) ?? basename(root), "[^/]").source);
  // Protection begins only at a name that ends some pattern, and nearly all names end none.
  const notable = new RegExp(`^(?:${[...new Set(lastNames)].join("|")})$`, "u");
  const singled = [...reserved, ...aliases.map(({ real }) => real)];
  const singledNames = new Set(singled.map((path) => basename(path)));

  function spelling(path: string): string | undefined {
    const alias = aliases.find(({ real }) => isWithin(path, real));
    return alias && alias.written + path.slice(alias.real.length);
  }

  function listedAs(path: string): Protection {
    const hides = ({ allow, deny, readonly }: PathLists): boolean =>
      isListed(deny, path) || Boolean(allow && isExcepted(allow, path) && !isListed(readonly, path));
    if (layers.some(hides)) return "hidden";
    return layers.some(({ readonly }) => isListed(readonly, path)) ? "readonly" : "open";
  }

  function protectionOf(path: string): Protection {
    if (reserved.some((each) => isWithin(path, each))) return "hidden";
    const [own, other] = [listedAs(path), spelling(path)];
    const second = other ? listedAs(other) : "open";
    return own === "open" || second === "hidden" ? second : own;
  }

  function hasVisibleContents(folder: string): boolean {
    if (protectionOf(childOf(folder, ANY_CHILD)) !== "hidden") return true;
    const prefix = withSlash(folder);
    const exceptions = layers.flatMap(({ deny }) => deny.exceptions);
    return exceptions.some(({ start }) => start.startsWith(prefix)) && !reserved.some((each) => isWithin(folder, each));
  }

  /** Whether nothing inside the folder can need a guard. */
  function isQuiet(folder: string): boolean {
    const silent = (path: string): boolean =>
      restricting.every((list) => !list.rules.some((rule) => reaches(rule, path)) || isExcepted(list, path));
    return silent(folder) && silent(spelling(folder) ?? folder) && !singled.some((each) => isWithin(each, folder));
  }

  /** A path that is not UTF-8 cannot be given a mount, so one that needs a guard stops the sandbox. */
  function checkOddNames(folder: Buffer, around: Protection, isOdd: boolean, enter?: Enter): void {
    for (const name of ifReachable(() => readdirSync(folder, "buffer")) ?? []) {
      const path = Buffer.concat([folder, Buffer.from("/"), name]);
      if (!isOdd && isUtf8(name)) continue;
      if (![around, "open"].includes(protectionOf(path.toString())))
        throw new Error(`${path} cannot be protected, because its path is not UTF-8; rename it`);
      if (!ifReachable(() => lstatSync(path))?.isDirectory()) continue;
      enter?.(path.toString(), around);
      checkOddNames(path, around, true);
    }
  }

  function survey(start: string, outer: Protection, enter?: Enter): Guard[] {
    const found: Guard[] = [];

    /** Without `exact`, the path is known to have its folder's protection. */
    function visit(path: string, kind: Dirent | Stats, around: Protection, exact: boolean): void {
      const protection = exact ? protectionOf(path) : around;
      const partly = protection === "hidden" && kind.isDirectory() && hasVisibleContents(path);
      if (protection !== around && !partly) {
        const target = kind.isSymbolicLink() ? realPathOf(path) : path;
        if (protection !== "open" || target === path) found.push({ name: path, path: target ?? path, protection });
      }
      if (!kind.isDirectory() || (protection === "hidden" && !partly) || isQuiet(path)) return;
      const inner = partly ? around : protection;
      enter?.(path, inner);
      const entries = entriesOf(path);
      // Its owner could open up a folder that cannot be read now.
      if (!entries && statsOf(path)) found.push({ name: path, path, protection: "hidden" });
      if (entries?.some(({ name }) => name.includes(NOT_UTF8))) checkOddNames(Buffer.from(path), inner, false, enter);
      for (const entry of entries ?? []) {
        const check = protection !== "open" || notable.test(entry.name) || singledNames.has(entry.name);
        if (check || entry.isDirectory()) visit(childOf(path, entry.name), entry, inner, check);
      }
    }

    if (start.includes(NOT_UTF8) && !statsOf(start)) checkOddNames(Buffer.from(dirname(start)), outer, false, enter);
    const stats = statsOf(start);
    if (stats) visit(start, stats, outer, true);
    return found;
  }

  const isOpaque = (folder: string): boolean => protectionOf(folder) === "hidden" && !hasVisibleContents(folder);
  return { protectionOf, isOpaque, spelling, survey };
}
