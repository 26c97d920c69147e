import { hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import type { DataPaths } from "../../../config/settings.js";

// Each server has a folder of approved definitions, one file each, named by its hash. Beside it lies the list of
// those that it last offered. Files appear whole or not at all, so several gateways can share the folder.

export interface Change {
  server: string;
  hash: string;
  offered: Definition;
  /** The definition of that name that was approved last. */
  approved?: Definition;
}

export interface Pins {
  /** Notes what a server offers. All that it offers the first time is approved. */
  offer(server: string, tools: readonly Definition[]): void;
  isApproved(server: string, tool: Definition): boolean;
  changes(): Change[];
  approve(change: Change): void;
}

function sorted(_: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const hashOf = (tool: Definition): string => hash("sha256", JSON.stringify(tool, sorted));

function save(path: string, value: unknown): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, JSON.stringify(value), { flush: true });
  renameSync(draft, path);
}

function load<T>(path: string): T {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw new Error(`cannot read ${path}: ${(error as Error).message}`);
  }
}

export function openPins(data: DataPaths): Pins {
  const root = join(dirname(data.auditKey), "mcp");
  const approvedIn = (server: string): string => join(root, server, "approved");
  const offeredIn = (server: string): string => join(root, server, "offered.json");
  const isApproved: Pins["isApproved"] = (server, tool) => existsSync(join(approvedIn(server), hashOf(tool)));

  function pinAll(server: string, tools: readonly Definition[]): void {
    const draft = join(root, server, randomUUID());
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    try {
      // The rename fails on a folder that has something in it, even if another gateway pinned no tool at all.
      writeFileSync(join(draft, ".pinned"), "");
      for (const tool of tools) writeFileSync(join(draft, hashOf(tool)), JSON.stringify(tool));
      renameSync(draft, approvedIn(server));
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (!existsSync(approvedIn(server))) throw error;
    }
  }

  function changesOf(server: string): Change[] {
    if (!existsSync(offeredIn(server))) return [];
    const earlier = readdirSync(approvedIn(server))
      .filter((name) => /^\w{64}$/.test(name))
      .map((name) => join(approvedIn(server), name))
      .sort((a, b) => statSync(a).mtimeMs - statSync(b).mtimeMs)
      .map(load<Definition>);
    return load<Definition[]>(offeredIn(server))
      .filter((offered) => !isApproved(server, offered))
      .map((offered) => ({
        server,
        hash: hashOf(offered),
        offered,
        approved: earlier.findLast(({ name }) => name === offered.name),
      }));
  }

  return {
    isApproved,
    offer(server, tools) {
      if (!existsSync(approvedIn(server))) pinAll(server, tools);
      save(offeredIn(server), tools);
    },
    changes: () => (existsSync(root) ? readdirSync(root).sort().flatMap(changesOf) : []),
    approve: ({ server, hash: name, offered }) => save(join(approvedIn(server), name), offered),
  };
}
