import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { CommandFact, Facts, FileFact } from "../../analysis/facts.js";
import { canonicalPath, isWithin } from "../../analysis/paths.js";
import type { Place } from "../../gateway/place.js";
import { shippedFile } from "../../policy/source.js";
import { CLIENTS, type Client } from "../clients/client.js";
import { homeOf, hooksFileOf } from "../clients/homes.js";

/** The files of a client's folder, the user's or a project's, that can switch a hook off. */
const SETTINGS = ["settings.json", "settings.local.json", "hooks.json", "config.toml"];
const PROJECT_SETTINGS = /\/\.(?:claude|codex|gemini)\/(?:settings(?:\.local)?\.json|hooks\.json|config\.toml)$/;
const CLIENT_FOLDER = /\/\.(?:claude|codex|gemini)$/;
const SWITCHES: Record<string, RegExp> = {
  gvagent: /(?:^| )setup(?: |$)/,
  codex: /(?:^| )features .*disable /,
  gemini: /(?:^| )hooks? disable/,
};

/** Where a client keeps plans, notes and temporary files for its agent, and what it gives the agent to read. */
function foldersOf(client: Client, transcript: string): { writable: string[]; readable: string[] } {
  const home = homeOf(client);
  const inHome = (...names: string[]): string[] => names.map((name) => join(home, name));
  const inProject = (top: string, levels: string): string[] => {
    const folder = join(transcript, levels);
    return dirname(folder) === join(home, top) ? [folder] : [];
  };
  if (client === "codex") return { writable: [], readable: inHome("skills", "plugins", "memories") };
  if (client === "gemini") return { writable: inProject("tmp", "../.."), readable: inHome("skills", "extensions") };
  const temporary = join(process.env.CLAUDE_CODE_TMPDIR || tmpdir(), `claude-${process.getuid?.()}`);
  const project = inProject("projects", "..");
  return {
    writable: [...inHome("plans"), temporary, ...project.map((folder) => join(folder, "memory"))],
    readable: [...inHome("skills", "plugins"), ...project],
  };
}

function isSwitch({ program, args }: CommandFact): boolean {
  return Object.hasOwn(SWITCHES, program) && Boolean(SWITCHES[program]?.test(args.join(" ")));
}

/** Marks as gvagent's own whatever would change the hook: the clients' settings, and the code that it runs. */
export function guardWiring({ commands, files }: Facts, { view }: Place, client: Client): void {
  for (const [command, fact] of commands.entries())
    if (isSwitch(fact)) files.push({ path: hooksFileOf(client), access: "write", command, span: fact.span });
  const changes = files.filter(({ access }) => access !== "read");
  if (changes.length === 0) return;
  const homes = CLIENTS.map(homeOf);
  const withReal = (path: string): string[] => [path, canonicalPath(view, "/", path)];
  const settings = homes.flatMap((home) => SETTINGS.flatMap((name) => withReal(join(home, name))));
  const policies = join(shippedFile("default/guardrails.yaml"), "../..");
  const code = [policies, join(policies, "../dist")];
  for (const file of changes) {
    const isWhole = file.access === "delete" || file.recursive;
    const reaches = (path: string): boolean =>
      PROJECT_SETTINGS.test(path) ||
      Boolean(isWhole && CLIENT_FOLDER.test(path)) ||
      code.some((folder) => isWithin(path, folder)) ||
      settings.some((each) => (file.access === "delete" ? isWithin(each, path) : [each, dirname(each)].includes(path)));
    if (reaches(file.path) || reaches(file.written ?? file.path)) file.reserved = true;
  }
}

/** Leaves out the client's own working files, which need no allow rule. A rule that restricts them still holds. */
export function withoutOwnFiles(files: FileFact[], place: Place, client: Client, transcript: string): FileFact[] {
  const outside = ({ path }: FileFact): boolean => !isWithin(path, place.workspace);
  if (!files.some(outside)) return files;
  const { writable, readable } = foldersOf(client, transcript);
  // Only the parent's links are followed: the agent could replace the folder itself with a link to anywhere.
  const holds = (folder: string, path: string): boolean =>
    isWithin(path, canonicalPath(place.view, "/", folder, false));
  const isOwn = ({ path, written = path, access, reserved }: FileFact): boolean =>
    !reserved &&
    (access === "read" ? [...writable, ...readable] : writable).some((folder) => holds(folder, path)) &&
    [path, written].every((each) => place.access.protectionOf(each) === "open");
  return files.filter((file) => !(outside(file) && isOwn(file)));
}
