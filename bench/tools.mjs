// Each tool on an input and on one ten times as large, beside the same work done with no gateway.
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bash, outputOf, withSession } from "./support/gateway.mjs";
import { runProgram, stdoutOf } from "./support/processes.mjs";
import { tempFolder } from "./support/project.mjs";
import { atMost, row } from "./support/rows.mjs";
import { burst, sideBySide } from "./support/timing.mjs";
import { makeWorkspace } from "./support/workspace.mjs";

const FILE = "file.ts";
/** Ten times the job, and a fifth more for noise. */
const LINEAR = atMost(12);

/** Lines of 50 bytes. */
function source(kilobytes) {
  const line = (_, n) => `${`export const value${n} = compute(input, ${n % 97});`.padEnd(49)}\n`;
  return Array.from({ length: kilobytes * 20 }, line).join("");
}

const same = (actual, expected) => assert.ok(actual === expected, `wrong text, which begins ${actual.slice(0, 200)}`);

/** As the tools do it: synced, and in one step. */
function replaceFile(path, text) {
  writeFileSync(`${path}.new`, text, { flush: true });
  renameSync(`${path}.new`, path);
}

function onFile(jobsOf) {
  return (kilobytes) => {
    const text = source(kilobytes);
    const [workspace, copy] = [tempFolder({ [FILE]: text }), tempFolder({ [FILE]: text })];
    const size = kilobytes < 1000 ? `${kilobytes} kB` : `${kilobytes / 1000} MB`;
    return { size, workspace, jobs: (session) => jobsOf(session, text, join(copy, FILE)) };
  };
}

/** Follows the tool's own notes from page to page. */
const read = onFile((session, text, copy) => {
  async function run() {
    const pages = [];
    for (let offset = 1; offset; ) {
      const output = outputOf(await session.call({ tool: "Read", input: { file_path: FILE, offset } }));
      const end = output.lastIndexOf("\n") + 1;
      pages.push(output.slice(0, end));
      offset = Number(/offset (\d+)/.exec(output.slice(end))?.[1]);
    }
    return pages;
  }
  return [
    { run, check: (pages) => same(pages.join(""), text) },
    { run: () => readFileSync(copy, "utf8"), check: (found) => same(found, text) },
  ];
});

/** Every run changes the file's first word, so a run that did nothing fails its check. */
function changing(path, text, change, check = () => {}) {
  const versions = ["export", "EXPORT"].map((word) => word + text.slice(word.length));
  return {
    run: () => change(...versions),
    check(result) {
      check(result);
      same(readFileSync(path, "utf8"), versions.reverse()[0]);
    },
  };
}

const onChange = (ours, plain) =>
  onFile((session, text, copy) => [
    changing(join(session.workspace, FILE), text, (before, after) => session.call(ours(before, after)), outputOf),
    changing(copy, text, (before, after) => plain(copy, before, after)),
  ]);

const write = onChange(
  (_, content) => ({ tool: "Write", input: { file_path: FILE, content } }),
  (path, _, content) => replaceFile(path, content),
);

const head = (text) => text.slice(0, 50);
const edit = onChange(
  (before, after) => ({ tool: "Edit", input: { file_path: FILE, old_string: head(before), new_string: head(after) } }),
  (path, before, after) => replaceFile(path, readFileSync(path, "utf8").split(head(before)).join(head(after))),
);

const output = onFile((session, text, copy) => {
  async function run() {
    const chunks = [];
    return { chunks, result: await session.call(bash(`cat ${FILE}`), { onOutput: (chunk) => chunks.push(chunk) }) };
  }
  function check({ chunks, result }) {
    outputOf(result);
    same(Buffer.concat(chunks).toString(), text);
  }
  return [
    { run, check },
    { run: () => runProgram(["cat", copy]), check: (result) => same(stdoutOf(result), text) },
  ];
});

function search(tool, pattern, args) {
  return (files) => {
    const workspace = makeWorkspace(files);
    const checkLines = (text) => assert.equal(text.match(/^(?:\.\/)?src\/.*\.md\b/gm)?.length, files / 100);
    const rg = ["rg", "--no-config", "--hidden", ...args, "--glob=!.git", "."];
    const jobs = (session) => [
      { run: () => session.call({ tool, input: { pattern } }), check: (result) => checkLines(outputOf(result)) },
      { run: () => runProgram(rg, { cwd: workspace }), check: (result) => checkLines(stdoutOf(result)) },
    ];
    return { size: `${files.toLocaleString("en")} files`, workspace, jobs };
  };
}

/** The work, its plain equivalent, how to set both up, and the small size in kilobytes or files. */
const CASES = [
  // These come first, because the large texts below make this process slow to spawn from.
  ["Glob", "rg", search("Glob", "**/*.md", ["--files", "--glob=*.md"]), 2000],
  ["Grep", "rg", search("Grep", "needle", ["--line-number", "needle"]), 2000],
  ["Read, in one page", "fs", read, 15],
  ["Read, page by page", "fs", read, 1000],
  ["Write", "fs", write, 1000],
  ["Edit", "fs", edit, 1000],
  ["Bash output", "cat through a pipe", output, 5000],
];

export default async function tools({ quick }) {
  const rows = [];
  for (const [work, peer, setUp, amount] of CASES) {
    const [small, large] = [setUp(amount), setUp(10 * amount)];
    const [ours, theirs, oursLarge, theirsLarge] = await withSession({ workspace: small.workspace }, (first) =>
      withSession({ workspace: large.workspace }, (second) => {
        const measures = [...small.jobs(first), ...large.jobs(second)].map((job) => () => burst(job));
        return sideBySide(quick ? 3 : 15, measures);
      }),
    );
    rows.push(
      row(`${work}: ${small.size}`, peer, [ours, theirs], "ms"),
      row(`${work}: ${large.size}`, peer, [oursLarge, theirsLarge], "ms"),
      row(`${work}: ${large.size}`, `ours on ${small.size}`, [oursLarge, ours], "ms", LINEAR),
    );
  }
  return rows;
}
