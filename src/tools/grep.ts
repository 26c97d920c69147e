import * as z from "zod/mini";
import { analyzePath } from "../analysis/analyze.js";
import { ripgrep } from "./ripgrep.js";
import { count, described, pathOf, plainText, type Tool } from "./tool.js";

const MAX_LINES = 1000;
const MODES = {
  // A long line is left out whole: its cut end could show the start of a secret that redaction no longer knows.
  content: ["--line-number", "--max-columns=2000", "--no-context-separator"],
  files_with_matches: ["--files-with-matches"],
  count: ["--count"],
};

const flag = (description: string): z.ZodMiniOptional<z.ZodMiniBoolean<boolean>> =>
  z.optional(described(z.boolean(), description));

const schema = z.strictObject({
  pattern: plainText("A regular expression, in ripgrep's syntax."),
  path: z.optional(plainText("The file or folder to search. The default is the working directory.")),
  glob: z.optional(plainText("Searches only the files that match, such as *.ts.")),
  type: z.optional(plainText("Searches only files of this ripgrep type, such as js.")),
  output_mode: z.optional(described(z.enum(["content", "files_with_matches", "count"]), "The default is content.")),
  "-i": flag("Ignores letter case."),
  "-n": flag("Line numbers are always given."),
  "-A": count("Lines to show after each match.", 0),
  "-B": count("Lines to show before each match.", 0),
  "-C": count("Lines to show around each match.", 0),
  multiline: flag("Lets a match, and a dot, cross line ends."),
  head_limit: count("The most results to give."),
});

export const grep: Tool<z.output<typeof schema>> = {
  name: "Grep",
  description:
    "Searches the text of files, and gives path:line:text for each match. Files that git ignores are left out.",
  schema,
  analyze: ({ path = "." }, where) => analyzePath(path, ["read"], where, true),
  run(input, context) {
    const { pattern, path = ".", output_mode: mode = "content", head_limit = MAX_LINES } = input;
    const valued = {
      "--glob": input.glob,
      "--type": input.type,
      "-C": input["-C"],
      "-A": input["-A"],
      "-B": input["-B"],
    };
    const args = [
      ...MODES[mode],
      ...Object.entries(valued).flatMap(([option, value]) => (value === undefined ? [] : [`${option}=${value}`])),
      ...(input["-i"] ? ["--ignore-case"] : []),
      ...(input.multiline ? ["--multiline", "--multiline-dotall"] : []),
      ...["--regexp", pattern],
    ];
    const suffix = (text: string): string => `${/^\d+-/.test(text) ? "-" : ":"}${text}`;
    const limit = Math.min(head_limit, 10 * MAX_LINES);
    return ripgrep(
      { args, target: pathOf(context, path), withText: mode !== "files_with_matches", limit, suffix },
      context,
    );
  },
};
