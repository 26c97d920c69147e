import { posix } from "node:path";
import type { FileUse } from "../collector.js";
import type { Field, Stream } from "../field.js";
import { canonicalPath, childOf } from "../paths.js";
import type { Analysis } from "../shell/scope.js";
import { matchesWildcard, wildcardTokens } from "../wildcard.js";
import type { FileRole } from "./entry.js";

/** The command that touches a file, and the folder that its relative paths start from. */
export interface Toucher {
  analysis: Analysis;
  cwd: string | undefined;
  command: number | undefined;
  /** Patterns of names that the command leaves out when it walks a folder. */
  excludes?: readonly string[];
}

export interface Touch extends FileUse {
  /** What a write puts in the file. */
  content?: Stream;
  creates?: "folder";
  /** Puts no shell code in the file: it sets a mode or a time, or is a compiler's output. */
  inert?: boolean;
  /** Copies or removes a whole folder, and with it the guarded paths inside. */
  carries?: boolean;
}

export const TOUCHES: Record<FileRole, readonly Touch[]> = {
  read: [{ access: "read" }],
  folder: [{ access: "read" }],
  search: [{ access: "read", recursive: true }],
  copy: [{ access: "read", recursive: true, carries: true }],
  write: [{ access: "write" }],
  touch: [{ access: "write", inert: true }],
  into: [{ access: "write" }],
  "create-folder": [{ access: "write", creates: "folder" }],
  edit: [{ access: "read" }, { access: "write" }],
  change: [{ access: "write", recursive: true }],
  delete: [{ access: "delete", keepLink: true }],
  prune: [{ access: "delete", keepLink: true, recursive: true }],
  remove: [{ access: "delete", keepLink: true, recursive: true, carries: true }],
  move: [
    { access: "read", keepLink: true, recursive: true },
    { access: "delete", keepLink: true, recursive: true, carries: true },
  ],
};

export function resolveFile(field: Field, cwd: string | undefined, { view }: Analysis): string | undefined {
  const base = cwd ?? (field.text.startsWith("/") ? "/" : undefined);
  return field.unknown || base === undefined ? undefined : canonicalPath(view, base, field.text);
}

function isExcluded(relative: string, patterns: readonly string[] = []): boolean {
  const names = relative.split("/");
  return patterns.some((pattern) => {
    const anchored = /^\.?\//.test(pattern);
    const tokens = wildcardTokens(pattern.replace(/^\.?\/|\/$/g, ""));
    return names.some(
      (name, i) =>
        (!anchored && matchesWildcard(tokens, name)) || matchesWildcard(tokens, names.slice(0, i + 1).join("/")),
    );
  });
}

function remember(path: string, touch: Touch, { analysis, command }: Toucher): void {
  const before = analysis.contents.get(path);
  if (touch.access === "read") {
    if (before && command !== undefined) analysis.collector.feed(before.from, command);
  } else if (touch.access === "delete") {
    if (!touch.recursive || touch.carries) analysis.view.remove(path);
  } else if (!path.startsWith("/dev/")) {
    analysis.view.create(path, touch.creates);
    if (touch.inert) return;
    const added = touch.content?.from ?? (command === undefined ? [] : [command]);
    analysis.spend((before?.from.length ?? 0) / 256);
    const partial = (before?.partial ?? "") + (touch.content?.text ?? "");
    analysis.contents.set(path, { from: [...new Set([...(before?.from ?? []), ...added])], partial });
  }
}

/** Whether a word names something that is there. */
export function exists(field: Field, { cwd, analysis }: Toucher): boolean {
  const path = field.text === "" ? undefined : resolveFile(field, cwd, analysis);
  const kind = path === undefined ? "unknown" : analysis.view.kind(path);
  return kind !== "missing" && kind !== "unknown";
}

/** Reports one use of a path. Returns its canonical form, if that is known. */
export function touchFile(field: Field, touch: Touch, by: Toucher): string | undefined {
  const { collector, view, spend } = by.analysis;
  const origin = { command: by.command, span: field.span };
  const base = by.cwd ?? (field.text.startsWith("/") ? "/" : undefined);
  if (field.content || field.text === "") return undefined;
  if (field.unknown || base === undefined) {
    const reason = field.unknown
      ? "the path is known only at run time"
      : "the working folder is known only at run time";
    collector.unknown("path", field.text, reason, origin);
    return undefined;
  }
  const single = touch.recursive && view.kind(canonicalPath(view, base, field.text)) === "file";
  const path = collector.file(base, field.text, single ? { ...touch, recursive: undefined } : touch, origin);
  const guarded = touch.carries ? view.guardedWithin(path) : [];
  spend((guarded.length * (1 + (by.excludes?.length ?? 0))) / 16);
  for (const each of guarded) {
    if ((!each.hidden && touch.access === "read") || isExcluded(each.path.slice(path.length + 1), by.excludes))
      continue;
    collector.file("/", each.path, { access: touch.access, keepLink: true, within: path }, origin);
  }
  remember(path, touch, by);
  return path;
}

/** The destination of a copy, a move or a link: the path itself, or each source's name inside it if it is a folder. */
export function touchDestination(
  field: Field,
  sources: readonly { source: Field; local: boolean }[],
  isFolder: boolean,
  by: Toucher,
): string | undefined {
  const { view, collector } = by.analysis;
  const path = resolveFile(field, by.cwd, by.analysis);
  if (path === undefined || sources.length === 0) return touchFile(field, { access: "write" }, by);
  const inside = isFolder || sources.length > 1 || field.text.endsWith("/") || view.kind(path) === "folder";
  for (const { source, local } of sources) {
    const name = source.unknown ? "." : posix.basename(source.text.replace(/^[^/]*:/, "")).replace(/^\.\.$/, ".");
    const from = local ? resolveFile(source, by.cwd, by.analysis) : undefined;
    const recursive = from !== undefined && view.kind(from) === "folder";
    const target = inside ? { ...field, text: `${field.text}/${name}` } : field;
    const content = from === undefined ? undefined : by.analysis.contents.get(from);
    const written = touchFile(
      target,
      {
        access: "write",
        recursive: recursive || undefined,
        content: content && { from: content.from, text: content.partial },
      },
      by,
    );
    if (!recursive || written === undefined) continue;
    for (const { path: guarded } of view.guardedWithin(written)) {
      if (view.kind(childOf(from, guarded.slice(written.length + 1))) === "missing") continue;
      collector.file("/", guarded, { access: "write", within: written }, { command: by.command, span: field.span });
    }
  }
  return path;
}
