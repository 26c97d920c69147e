import { posix } from "node:path";
import { knownStart } from "../../field.js";
import { addUse, operandsOf, type ParsedArguments } from "../arguments.js";
import { exists } from "../files.js";
import { isFileRole } from "../program-table.js";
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
function inferCheckout(run: Run): void {
  const { parsed } = run;
  const { options } = parsed;
  if (parsed.dashes !== undefined || ["b", "orphan", "track", "detach"].some((name) => options.has(name))) return;
  const operands = operandsOf(parsed);
  // A branch's name holds no wildcard or colon, and does not start with a dot.
  const paths = operands.filter(
    ({ field }, i) => i > 0 || (!field.unknown && /[*?[]|^[.:]/.test(field.text)) || exists(field, run),
  );
  for (const use of paths) use.role = "change";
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
    const { subcommand, dashes, options } = parsed;
    if (subcommand[0] === "push") normalizePush(parsed);
    const operands = operandsOf(parsed).length;
    // `git checkout main --` only switches.
    if (subcommand[0] === "checkout" && dashes !== undefined && (dashes < operands || operands === 0))
      options.set("force", []);
  },
  infer,
  act(run) {
    for (const [key, value] of settingsOf(run)) judgeSetting(key, value, run);
    const [folder] = run.parsed.options.get("exec-path") ?? [];
    if (folder) reportUnknown("code", folder, "--exec-path changes what code runs", run);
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
