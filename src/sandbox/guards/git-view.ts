import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { INSIDE } from "../frames.js";
import { hostGit } from "../host-programs.js";
import { grantOf, type SandboxSpec } from "../spec.js";

const CARRIED = "^(user\\.(name|email)|init\\.defaultbranch|core\\.(excludesfile|autocrlf)|pull\\.(rebase|ff))$";

/**
 * Keeps git in the sandbox from taking a mask for the file. An untracked one is ignored. For a tracked one, a clean
 * filter gives what the index already holds, and fails if there is none, so no `git add` can store a mask.
 */
export interface GitView {
  /** Tells git of these hidden paths, and returns the tracked files at or below each. */
  hide(paths: readonly string[]): Promise<Map<string, string[]>>;
}

function repositoryOf(path: string): string | undefined {
  const folder = dirname(path);
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === "/" ? undefined : repositoryOf(folder);
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function patternOf(name: string): string {
  return `/${name.replace(/[\\*?[ ]/g, "\\$&").replace(/[\n\r]/g, "?")}`;
}

/** Writes the sandbox's git settings, with the user's name and ignore list and none of their helpers or tokens. */
async function writeSettings(spec: SandboxSpec, shared: string): Promise<string> {
  const hasSettings = [".gitconfig", ".config/git/config"].some((name) => existsSync(join(spec.home, name)));
  const query = ["config", "--global", "--includes", "-z", "--get-regexp", CARRIED];
  const found = hasSettings ? await hostGit(spec, spec.workspace, query) : [];
  const settings = new Map(found?.map((entry) => entry.split(/\n(.*)/s, 2) as [string, string]));
  const ignoreFile = (settings.get("core.excludesfile") ?? "~/.config/git/ignore").replace(/^~/, () => spec.home);
  settings.set("core.excludesfile", `${INSIDE}/gitignore`).set("core.attributesfile", `${INSIDE}/gitattributes`);
  const lines = Array.from(settings, ([key, value = "true"]) => `[${key.replace(".", "]\n")} = ${quoted(value)}`);
  const filter = ['[filter "gvagent-mask"]', "clean = git cat-file blob :0:%f", "smudge = cat", "required = true"];
  writeFileSync(join(shared, "gitconfig"), [...lines, ...filter, ""].join("\n"));
  // A file that a call could have replaced by a link is not read on its behalf.
  const isOwn = !grantOf(spec, ignoreFile)?.writable;
  return isOwn && ignoreFile.startsWith("/") && existsSync(ignoreFile) ? readFileSync(ignoreFile, "utf8") : "";
}

export function createGitView(spec: SandboxSpec, shared: string): GitView {
  let userIgnores: Promise<string> | undefined;

  function replace(name: string, lines: readonly string[]): void {
    writeFileSync(join(shared, `${name}.new`), `${lines.join("\n")}\n`);
    renameSync(join(shared, `${name}.new`), join(shared, name));
  }

  return {
    async hide(paths) {
      userIgnores ??= writeSettings(spec, shared);
      const tracked = new Map(paths.map((path) => [path, [] as string[]]));
      const tops = paths.map(repositoryOf);
      for (const top of new Set(tops)) {
        const files = top ? await hostGit(spec, top, ["ls-files", "-z"]) : undefined;
        // A call can write the index, and with it any name.
        for (const file of (files ?? []).filter((name) => !name.split("/").includes(".."))) {
          const path = `${top}/${file}`;
          for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1))
            tracked.get(path.slice(0, end))?.push(path);
        }
      }
      const patterns = paths.map((path, i) => patternOf(relative(tops[i] ?? spec.workspace, path)));
      const filtered = patterns.flatMap((pattern) => [pattern, `${pattern}/**`]);
      replace("gitignore", [await userIgnores, ...patterns]);
      replace(
        "gitattributes",
        filtered.map((pattern) => `${quoted(pattern)} filter=gvagent-mask`),
      );
      return tracked;
    },
  };
}
