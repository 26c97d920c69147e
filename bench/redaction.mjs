// What redaction adds to the start of a process, to a decision and to output. Each has a budget and no peer.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const token = () => randomBytes(24).toString("base64url");

const ENV = Object.fromEntries([
  ...Array.from({ length: 40 }, (_, index) => [`SETTING_${index}`, "/usr/local/share"]),
  ...["GITHUB_TOKEN", "OPENAI_API_KEY", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY"].map((name) => [name, token()]),
]);

const DECISION_INPUT = {
  tool: "Bash",
  input: { command: "git log --oneline -20 | grep -i fix > /tmp/fixes.txt && cat src/index.ts" },
  commands: [
    { program: "git", args: ["log", "--oneline", "-20"] },
    { program: "grep", args: ["-i", "fix"] },
    { program: "cat", args: ["src/index.ts"] },
  ],
  files: [
    { path: "/tmp/fixes.txt", access: "write" },
    { path: "/home/dev/project/src/index.ts", access: "read" },
  ],
  network: [],
  unknown: [],
  principal: { id: "dev" },
  session: { id: "0b9f3c1e-5a42-4d7e-9c61-2f8a7d3e4b10", workspace: "/home/dev/project", labels: [] },
  time: "2027-01-01T12:00:00.000Z",
  sandboxed: true,
};

function milliseconds(work, times) {
  const began = performance.now();
  for (let count = 0; count < times; count++) work();
  return (performance.now() - began) / times;
}

/** In a new process each time, since a command line never runs warm. */
function startUp(bundle, home) {
  const script = `const { createRedactor, hostCredentials } = await import(${JSON.stringify(bundle)});
    process.hrtime.bigint();
    const began = process.hrtime.bigint();
    createRedactor(hostCredentials(process.env, ${JSON.stringify(home)}));
    console.log(Number(process.hrtime.bigint() - began) / 1e6);`;
  const once = () => Number(execFileSync(process.execPath, ["--input-type=module", "-e", script], { env: ENV }));
  return median(Array.from({ length: 15 }, once));
}

function streamRate(redactor, sample) {
  const size = 1 << 16;
  const bytes = Buffer.alloc(64 * size, sample);
  const stream = redactor.stream();
  const pass = () => {
    for (let at = 0; at < bytes.length; at += size) stream.push(bytes.subarray(at, at + size));
  };
  return bytes.length / 1000 / median(Array.from({ length: 31 }, () => milliseconds(pass, 1)));
}

export default async function redaction() {
  const home = mkdtempSync(join(tmpdir(), "gv-bench-"));
  try {
    const bundle = join(home, "redaction.mjs");
    const contents = 'export * from "./redactor.ts"; export * from "./host-credentials.ts";';
    const stdin = { contents, resolveDir: inProject("src/redaction") };
    await build({ stdin, outfile: bundle, bundle: true, platform: "node", format: "esm" });
    writeFileSync(join(home, ".npmrc"), `//registry.example/:_authToken=${token()}\n`);
    const { createRedactor, hostCredentials } = await import(bundle);
    const redactor = createRedactor(hostCredentials(ENV, home));

    const value = median(Array.from({ length: 31 }, () => milliseconds(() => redactor.value(DECISION_INPUT), 2000)));
    const row = (work, ours, unit, target, met) => ({ work, peer: "", ours, theirs: undefined, unit, target, met });
    const atMost = (work, ours, unit, most) => row(work, ours, unit, `at most ${most} ${unit}`, ours <= most);
    const rate = (kind, sample) => {
      const ours = streamRate(redactor, sample);
      return row(`Redact a stream of ${kind}`, ours, "MB/s", "at least 100 MB/s", ours >= 100);
    };
    return [
      atMost("Find the host's credentials and make a redactor", startUp(bundle, home), "ms", 3),
      atMost("Redact a decision's input", value * 1000, "µs", 15),
      rate("source code", readFileSync(inProject("node_modules/@types/node/fs.d.ts"))),
      rate("URLs and hashes", readFileSync(inProject("package-lock.json"))),
      rate("random bytes", randomBytes(1 << 22)),
    ];
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
