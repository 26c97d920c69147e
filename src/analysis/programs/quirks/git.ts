import { posix } from "node:path";
import { knownStart } from "../../field.js";
import { addUse, operandsOf, type ParsedArguments } from "../arguments.js";
import { exists } from "../files.js";
import { isFileRole } from "../program-table.js";
import { readAfter } from "../references.js";
import { alsoRuns, ownWord, type Quirk, type Run, reportUnknown } from "../run.js";
import { judgeSetting, settingsOf } from "./git-settings.js";

/** `+main` forces and `:main` deletes. Of each refspec, the operand is the branch that it changes. */
function normalizePush(parsed: ParsedArguments): void {
  for (const use of operandsOf(parsed).slice(1)) {
    const known = knownStart(use.field);
    if (known.startsWith("+")) parsed.options.set("force", []);
    if (/^\+?:./.test(known) || (known === ":" && use.field.unknown)) parsed.options.set("delete", []);
    if (!use.field.unknown)
      use.field = { ...use.field, text: known.replace(/^\+?(?:.*:(?=.))?(?:(?:refs\/)?heads\/)?/, "") };
    else if (known === "" && !parsed.open?.kinds.includes("option")) parsed.open?.kinds.push("option");
  }
}

/** Checking out paths overwrites changes to them, as `--force` does to the whole tree. */
function normalizeCheckout(parsed: ParsedArguments): void {
  const { dashes, options } = parsed;
  const operands = operandsOf(parsed);
  // A branch's name does not start with a dot, and `git checkout main --` only switches.
  const dotted = operands.filter(({ field }) => knownStart(field).startsWith("."));
  for (const use of dotted) use.role = "change";
  if (dotted.length > 0 || (dashes !== undefined && (dashes < operands.length || operands.length === 0)))
    options.set("force", []);
}

/** Without `--`, a word is a path if it follows another, holds a wildcard or names a file. */
function inferCheckout(run: Run): void {
  const { parsed } = run;
  const { options } = parsed;
  if (parsed.dashes !== undefined || ["b", "orphan", "track", "detach"].some((name) => options.has(name))) return;
  const paths = operandsOf(parsed).filter(
    ({ field }, i) => i > 0 || /[*?[]|^:/.test(knownStart(field)) || exists(field, run),
  );
  for (const { role, field } of paths)
    if (role === "text" && !field.text.startsWith(":")) addUse(parsed, "change", field);
  if (paths.length > 0 || ["pathspec-from-file", "ours", "theirs", "patch"].some((name) => options.has(name)))
    options.set("force", []);
}

function inferClone(run: Run): void {
  const [source, folder] = operandsOf(run.parsed);
  if (!source || folder || source.field.unknown) return;
  const name = posix.basename(source.field.text.replace(/\/?\.git\/?$/, "").replace(/^[^/]*:/, ""));
  const bare = run.parsed.options.has("bare") || run.parsed.options.has("mirror");
  addUse(run.parsed, "create-folder", ownWord(bare ? `${name}.git` : name, run));
}

function infer(run: Run): void {
  const { parsed } = run;
  const { options, subcommand } = parsed;
  const name = subcommand.join(" ");
  if (name === "checkout") inferCheckout(run);
  else if (name === "clone") inferClone(run);
  else if (name === "stash" && operandsOf(parsed).length <= (parsed.dashes === 0 ? Infinity : 0))
    subcommand.push("push");
  else if (name === "restore" && !options.has("staged")) options.set("worktree", []);
  // A setting can lift the need for `--force`, and a dry run takes all force from it.
  else if (name === "clean" && !options.has("dry-run")) options.set("force", []);
  else if (name === "clean") options.delete("force");
  else if (name === "push") {
    for (const [key, value] of settingsOf(run)) {
      if (
        /^remote\..+\.mirror$/i.test(key.text) ||
        (/^remote\..+\.push$/i.test(key.text) && value.text.startsWith("+"))
      )
        options.set("force", []);
    }
  }
  // A pathspec that starts with a colon holds magic, such as `:!vendor`.
  for (const use of operandsOf(parsed)) if (isFileRole(use.role) && use.field.text.startsWith(":")) use.role = "text";
}

export const git: Quirk = {
  normalize(parsed) {
    if (parsed.subcommand[0] === "push") normalizePush(parsed);
    else if (parsed.subcommand[0] === "checkout") normalizeCheckout(parsed);
  },
  infer,
  act(run) {
    const { options, subcommand } = run.parsed;
    for (const [key, value] of settingsOf(run)) judgeSetting(key, value, run);
    const [folder] = options.get("exec-path") ?? [];
    if (folder) reportUnknown("code", folder, "--exec-path changes what code runs", run);
    for (const range of subcommand[0] === "log" ? (options.get("L") ?? []) : []) readAfter(/^.*:/, range, run);
    const refs = operandsOf(run.parsed).map((use) => use.field);
    if (/^(?:subtree|lfs) push$/.test(subcommand.join(" "))) alsoRuns("git push", run, refs);
    return undefined;
  },
};

/** `git-push` is `git push`. */
export const gitProgram: Quirk = {
  act(run) {
    const [name, ...args] = run.argv;
    alsoRuns(posix.basename(name?.text ?? "").replace("-", " "), run, args);
    return undefined;
  },
};
