import { posix } from "node:path";
import type { Field } from "../../field.js";
import type { ParsedArguments } from "../arguments.js";
import type { Quirk, Run } from "../run.js";

/** `npx tool@1.2` runs `tool`, and `uv run tool.py` runs Python. */
function normalize({ wrapped }: ParsedArguments): void {
  for (const { argv } of wrapped) {
    const [name] = argv;
    if (!name || name.unknown) continue;
    if (/\.pyw?$|^-$/.test(name.text)) argv.unshift({ ...name, text: "python" });
    else if (!/^[./]/.test(name.text))
      argv[0] = { ...name, text: name.text.replace(/^(?:npm:)?(?:@[^/]+\/)?/, "").replace(/[@=<>[].*/s, "") };
  }
}

/** `pnpm vitest` runs the script of that name if there is one, and otherwise the program. */
function inferProgram({ parsed, argv, analysis }: Run): void {
  const [name = ""] = parsed.subcommand;
  const { programs } = analysis;
  if (programs.grammarOf(posix.basename(argv[0]?.text ?? "")).subcommand?.(name)) return;
  const at = argv.findIndex((field, i) => i > 0 && field.text === name);
  if (at < 0 || !/^[a-z]/.test(name) || programs.grammarOf(name) === programs.grammarOf("")) return;
  parsed.uses = parsed.uses.filter((use) => use.option === undefined || use.role === "folder");
  for (const use of parsed.uses) if (use.option === undefined) use.role = "text";
  parsed.wrapped.push({ role: "module", argv: argv.slice(at) });
}

export const packageRunner: Quirk = { normalize };

/** `npm exec` reads options up to `--`, which the command does not get. */
export const npm: Quirk = {
  normalize(parsed) {
    normalize(parsed);
    for (const { argv } of parsed.dashes === undefined ? parsed.wrapped : []) {
      const at = argv.findIndex((field) => field.text === "--");
      if (at > 0) argv.splice(at, 1);
    }
  },
};

export const pnpm: Quirk = { normalize, infer: inferProgram };

/** `yarn workspace NAME …` is any command, run in that workspace. */
export const yarn: Quirk = {
  ...pnpm,
  prepare(args) {
    const at = args.findIndex((arg, i) => !arg.text.startsWith("-") && args[i - 1]?.text !== "--cwd");
    const word = args[at];
    return word?.text === "workspace" ? args.with(at, { ...word, text: "--workspace" }) : args;
  },
};

/** `cargo +nightly …` picks a toolchain. */
export const cargo: Quirk = {
  prepare: (args) =>
    args.flatMap((arg, i): Field[] =>
      i === 0 && arg.text.startsWith("+") ? [{ text: "--toolchain", span: arg.span }, arg] : [arg],
    ),
};
