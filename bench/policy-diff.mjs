// policy diff, audit replay and policy learn on a million entries.
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createGateway } from "../dist/index.js";
import { toolsPath } from "../scripts/setup/programs.mjs";

const ENTRIES = 1_000_000;
const SEGMENT = 50_000;
const MAX_MB = 250;
// maxRSS would count the parent's memory at the fork.
const PEAK = `data:text/javascript,import{readFileSync as read}from"node:fs";
  process.on("exit",()=>console.error(/VmHWM:[^0-9]*([0-9]+)/.exec(read("/proc/self/status"))[1]))`;
const NAME = "NAME";
const COMMANDS = [
  "git status",
  "ls -la src",
  `cat src/${NAME}.ts`,
  `grep -n ${NAME} src/${NAME}.ts | head -20`,
  `git diff -- src/${NAME}.ts`,
  `git commit -nm ${NAME}`,
  `wc -l src/${NAME}.ts`,
  "git log --oneline -5",
];

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A real gateway's decision and result for each command. */
async function samples(dataDir, workspace) {
  const gateway = await createGateway({ dataDir });
  const session = await gateway.openSession({ workspace });
  for (const command of COMMANDS) await session.call({ tool: "Bash", input: { command } });
  await gateway.close();
  const lines = readFileSync(join(dataDir, "audit", "0000000000000000.jsonl"), "utf8").split("\n");
  const calls = lines.filter((line) => line.includes('"action":"tool.'));
  return calls.map((line) => line.replace(/^\{"seq":\d+/, "").replaceAll(session.id, "SESSION"));
}

/** Sessions of 200 calls, of which one in ten has a name of its own. None of the commands checks the chain. */
function fill(dir, lines, entries) {
  let session;
  for (let first = 0; first < entries; first += SEGMENT) {
    const segment = Array.from({ length: SEGMENT }, (_, i) => {
      const [seq, round] = [first + i, Math.floor((first + i) / lines.length)];
      if (seq % 400 === 0) session = randomUUID();
      const name = round % 6 === 0 ? `once${round}` : `file${round % 300}`;
      const line = lines[seq % lines.length].replaceAll(NAME, name).replaceAll("SESSION", session);
      return `{"seq":${seq}${line.replace(/"time":"[^"]*"/, `"time":"${new Date(18e11 + seq * 500).toISOString()}"`)}\n`;
    });
    writeFileSync(join(dir, `${String(first).padStart(16, "0")}.jsonl`), segment.join(""));
  }
}

export default async function policyDiff() {
  const root = mkdtempSync("/var/tmp/gv-bench-");
  const env = { PATH: toolsPath(), HOME: root };
  const at = (name) => join(root, name);

  function run(args, expected) {
    const start = performance.now();
    const command = ["--import", PEAK, inProject("dist/cli/main.cjs"), ...args];
    const { stdout, stderr } = spawnSync(process.execPath, command, { env, encoding: "utf8" });
    if (!expected.test(stdout)) throw new Error(`${args.join(" ")} failed: ${stdout}${stderr}`);
    return { seconds: (performance.now() - start) / 1000, megabytes: (/(\d+)\s*$/.exec(stderr)[1] * 1024) / 1e6 };
  }

  try {
    for (const name of ["workspace", "lists"]) mkdirSync(at(name));
    writeFileSync(at("lists/guardrails.yaml"), 'extends: default\ncommands: { deny: ["wc:*"] }\n');
    const lines = await samples(at("data"), at("workspace"));
    for (const [name, entries] of Object.entries({ long: ENTRIES, short: ENTRIES / 2 })) {
      cpSync(at("data/audit/bundles"), at(`${name}/bundles`), { recursive: true });
      fill(at(name), lines, entries);
    }
    const start = performance.now();
    const segments = readdirSync(at("long")).filter((name) => name.endsWith(".jsonl"));
    const parse =
      'for (const f of process.argv.slice(1)) for (const l of fs.readFileSync(f, "utf8").split("\\n")) l && JSON.parse(l)';
    execFileSync(process.execPath, ["-e", parse, ...segments], { cwd: at("long"), env });
    const parsing = (performance.now() - start) / 1000;

    const diff = (next, log) =>
      run(["policy", "diff", inProject("policies/default"), next, "--audit", at(log)], /\d+ of \d+ calls changed/);
    const results = {
      "policy diff, guardrails": diff(at("lists"), "long"),
      "policy diff, Rego": diff(inProject("policies/examples/keep-git-hooks"), "long"),
      "audit replay": run(["audit", "replay", at("long")], /^OK: 500000 /),
      "policy learn": run(["policy", "learn", "--audit", at("long")], /"git:status \*"/),
    };
    const [whole, half] = [results["policy diff, guardrails"].megabytes, diff(at("lists"), "short").megabytes];
    const row = (work, peer, ours, theirs, unit, target, met) => ({ work, peer, ours, theirs, unit, target, met });
    return [
      ...Object.entries(results).flatMap(([name, { seconds, megabytes }]) => [
        row(
          `${name}, 1 million entries`,
          "JSON.parse of each line",
          seconds,
          parsing,
          "s",
          "at most 10× its time",
          seconds <= 10 * parsing,
        ),
        row(`${name}, peak memory`, "the limit", megabytes, MAX_MB, "MB", `under ${MAX_MB} MB`, megabytes < MAX_MB),
      ]),
      row(
        "policy diff, growth of memory",
        "half as many entries",
        whole,
        half,
        "MB",
        "at most 1.25×",
        whole <= 1.25 * half,
      ),
    ];
  } finally {
    rmSync(root, { recursive: true });
  }
}
