import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { analyzeCommand } from "../../src/analysis/analyze.js";
import { createProgramTable } from "../../src/analysis/programs/program-table.js";
import { createGateway } from "../../src/index.js";
import { tempFolder, writeFiles } from "../support/folders.js";
import { HARD_SCRIPTS } from "./hard-scripts.js";
import { FILES, REAL_PROGRAMS, STAND_INS, script } from "./script-generator.js";
import { folderView } from "./support.js";

const SCRIPTS = 300;

// One write records the folder, the program and its arguments.
const STAND_IN = `#!/bin/sh
cd -P . && printf '%s\\0' "$#" "$PWD" "\${0##*/}" "$@" >> "$LOG"
test "\${0##*/}" != fails
`;

// The scripts find nothing on their PATH but the stand-ins and a few wrappers.
const DRIVER = `root=$PWD
for name in ${REAL_PROGRAMS.join(" ")}; do ln -s "$(command -v $name)" bin/; done
cd up/tree
for file in "$root"/scripts/*; do
  timeout 5 env -i PATH="$root/bin" HOME="$root/up" LC_ALL=C.UTF-8 FUNCNEST=3 LOG="$file.log" \\
    bash --norc -c "$(< "$file")" < /dev/null > /dev/null 2>&1
done
true
`;

async function runInSandbox(workspace) {
  const gateway = await createGateway({ dataDir: tempFolder(), onAsk: () => "once" });
  try {
    const session = await gateway.openSession({ workspace });
    const result = await session.call({ tool: "Bash", input: { command: "bash driver", timeout: 170_000 } });
    expect(result).toMatchObject({ output: "", exitCode: 0 });
  } finally {
    await gateway.close();
  }
}

function layOut(scripts) {
  const root = tempFolder({ driver: DRIVER });
  writeFiles(join(root, "up/tree"), Object.fromEntries(FILES.map((name) => [name, ""])));
  symlinkSync("sub/deep", join(root, "up/tree/link"));
  writeFiles(join(root, "scripts"), { ...scripts });
  for (const name of STAND_INS) chmodSync(join(writeFiles(join(root, "bin"), { [name]: STAND_IN }), name), 0o755);
  return root;
}

function readRuns(log) {
  const fields = existsSync(log) ? readFileSync(log, "utf8").split("\0").slice(0, -1) : [];
  const runs = [];
  while (fields.length > 0) {
    const [count, cwd, program] = fields.splice(0, 3);
    runs.push({ cwd, program, args: fields.splice(0, Number(count)) });
  }
  return runs;
}

/** An open command fits if its known operands are there in order, and the count is right unless it says `many`. */
function fits({ open, operands, args }, ran) {
  const rest = ran.values();
  const inOrder = operands.every((operand) => {
    for (let next = rest.next(); !next.done; next = rest.next()) if (next.value === operand) return true;
    return false;
  });
  return open && inOrder && (open.many || args.length === ran.length);
}

function grade({ cwd, program, args }, { commands, files, unknown }) {
  const named = commands.filter((each) => each.program === program && !each.harmless);
  const has = (...kinds) => unknown.some(({ kind }) => kinds.includes(kind));
  const placed = program !== "where" || args[0] !== "mark" || files.some(({ path }) => path === join(cwd, "mark"));
  if (placed && named.some((each) => !each.open && isDeepStrictEqual(each.args, args))) return "exact";
  if (placed ? named.some((each) => fits(each, args)) : named.length > 0 && has("path")) return "open";
  if (named.length > 0 && unknown.some(({ reason }) => reason.includes("pattern matches"))) return "open";
  return has("program", "code", "syntax", "limit") ? "stopped" : "missed";
}

/** Runs the scripts, and grades each argv that ran against the facts of its script. */
async function compare(scripts) {
  const root = layOut(scripts);
  await runInSandbox(root);
  const where = {
    cwd: join(root, "up/tree"),
    home: join(root, "up"),
    view: folderView(join(root, "up"), { at: join(root, "up") }),
    programs: createProgramTable({ "pa pb fails": { operands: "text..." }, where: { operands: "read..." } }),
    sandboxed: true,
  };
  return scripts.flatMap((text, i) => {
    const facts = analyzeCommand(text, where);
    return readRuns(join(root, `scripts/${i}.log`)).map((run) => ({ grade: grade(run, facts), run, text }));
  });
}

function shortestMisses(graded) {
  const missed = graded.filter((each) => each.grade === "missed");
  return missed.sort((a, b) => a.text.length - b.text.length).slice(0, 3);
}

test("every argv that bash runs is in the facts or covered by an unknown, and most are known exactly", async () => {
  const graded = await compare(fc.sample(script, SCRIPTS));
  const share = (name) => graded.filter((each) => each.grade === name).length / graded.length;

  expect(shortestMisses(graded)).toEqual([]);
  expect(graded.length).toBeGreaterThan(3 * SCRIPTS);
  expect(share("exact")).toBeGreaterThan(0.65);
  expect(share("stopped")).toBeLessThan(0.03);
}, 180_000);

test("nothing that runs in the shell's odd corners is missed", async () => {
  const graded = await compare(HARD_SCRIPTS);

  expect(shortestMisses(graded)).toEqual([]);
  expect(HARD_SCRIPTS.filter((text) => !graded.some((each) => each.text === text))).toEqual([]);
});
