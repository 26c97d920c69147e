import { type Destination, isAddress, isLoopback } from "./destinations.js";
import type { Access, CommandFact, Facts, FileFact, NetworkFact, Span, UnknownFact, UnknownKind } from "./facts.js";
import type { FileView } from "./file-view.js";
import type { Spend } from "./limits.js";
import type { Overlay } from "./overlay.js";
import { canonicalPath, writtenPath } from "./paths.js";

const FREE_DEVICE = /^\/dev\/(?:null|zero|full|u?random|tty|std(?:in|out|err)|fd\/\d+)$/;
const MAX_QUOTED = 200;

/** Where in the command a fact comes from. */
export interface Origin {
  command?: number;
  span?: Span;
}

export interface FileUse {
  access: Access;
  recursive?: boolean;
  /** The operation acts on a symbolic link itself. */
  keepLink?: boolean;
  within?: string;
}

export interface Collector {
  readonly facts: Facts;
  command(fact: CommandFact, key: string): number;
  feed(from: Iterable<number>, to: number): void;
  /** Returns the canonical path. */
  file(cwd: string, path: string, use: FileUse, origin: Origin): string;
  destination(to: Destination, origin: Origin): void;
  unknown(kind: UnknownKind, text: string, reason: string, origin: Origin): void;
}

export interface CollectorOptions {
  view: Pick<FileView, "kind"> & Partial<Pick<Overlay, "original">>;
  sandboxed: boolean;
  spend: Spend;
}

/** Gathers facts, each one once however often a loop or a branch arrives at it. */
export function createCollector({ view, sandboxed, spend }: CollectorOptions): Collector {
  const facts: Facts = { commands: [], files: [], network: [], unknown: [] };
  const commands = new Map<string, number>();
  const seen = new Set<string>();
  const isNew = (key: string): boolean => seen.size < seen.add(key).size;

  function addFile(path: string, written: string, { access, recursive, within }: FileUse, origin: Origin): void {
    if (access !== "delete" && FREE_DEVICE.test(path)) return;
    spend(written.length / 256);
    if (!isNew(`f${access} ${recursive} ${origin.command} ${path}\0${written}`)) return;
    const fact: FileFact = { path, access };
    if (written !== path) fact.written = written;
    if (recursive) fact.recursive = true;
    if (within) fact.within = within;
    facts.files.push(Object.assign(fact, origin));
  }

  return {
    facts,
    command(fact, key) {
      let index = commands.get(key);
      if (index === undefined) {
        index = facts.commands.push(fact) - 1;
        commands.set(key, index);
      }
      return index;
    },
    feed(from, to) {
      for (const index of from) {
        spend(0.25);
        const source = facts.commands[index];
        if (!source || index === to || !isNew(`|${index} ${to}`)) continue;
        source.feeds ??= [];
        source.feeds.push(to);
      }
    },
    file(cwd, given, use, origin) {
      if (use.access !== "delete" && FREE_DEVICE.test(given)) return given;
      const written = writtenPath(cwd, given);
      const path = canonicalPath(view, cwd, given, !use.keepLink);
      addFile(path, written, use, origin);
      const original = view.original?.();
      if (original) addFile(canonicalPath(original, cwd, given, !use.keepLink), written, use, origin);
      return path;
    },
    destination({ host, port }, origin) {
      if (!isNew(`n${origin.command} ${port} ${host}`)) return;
      const fact: NetworkFact = { host, port };
      if (isAddress(host)) fact.ip = true;
      if (sandboxed && origin.span && isLoopback(host)) fact.inside = true;
      facts.network.push(Object.assign(fact, origin));
    },
    unknown(kind, text, reason, origin) {
      if (!isNew(`u${kind} ${origin.command} ${origin.span}`)) return;
      const fact: UnknownFact = { kind, text: shorten(text), reason };
      if (sandboxed && (kind === "path" || kind === "host")) fact.enforced = true;
      facts.unknown.push(Object.assign(fact, origin));
    },
  };
}

/** Keeps a long text out whole: a cut could leave the start of a secret that redaction no longer knows. */
function shorten(text: string): string {
  return text.length > MAX_QUOTED ? `(${text.length} characters)` : text;
}
