import { posix } from "node:path";
import * as z from "zod/mini";
import { analyzePath } from "../analysis/analyze.js";
import { ripgrep } from "./ripgrep.js";
import { pathOf, plainText, type Tool } from "./tool.js";

const MAX_FILES = 2000;

const schema = z.strictObject({
  pattern: plainText("A glob such as src/**/*.{ts,tsx}. Only ** crosses folders."),
  path: z.optional(plainText("The folder to start from. The default is the working directory.")),
});

/** The folders before the first wildcard are where the search starts, and so what the policy judges. */
function split({ pattern, path = "." }: z.output<typeof schema>): { folder: string; glob: string } {
  const cut = pattern.lastIndexOf("/", pattern.search(/[*?[{]|$/)) + 1;
  const start = pattern.slice(0, cut);
  const isRooted = posix.isAbsolute(start) || start.startsWith("~/");
  return { folder: isRooted ? start : `${path}/${start}`, glob: pattern.slice(cut) || "*" };
}

export const glob: Tool<z.output<typeof schema>> = {
  name: "Glob",
  description: "Lists the files whose paths match a glob. Folders that git ignores are left out unless it names them.",
  schema,
  analyze: (input, where) => analyzePath(split(input).folder, ["read"], where, true),
  run(input, context) {
    const { folder, glob: pattern } = split(input);
    const args = ["--files", `--glob=/${pattern}`];
    return ripgrep({ args, target: pathOf(context, folder), withText: false, limit: MAX_FILES }, context);
  },
};
