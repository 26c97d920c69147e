// Shows the main job on a temporary copy of fixtures/project.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "demo-")));
const cwd = join(folder, "project");
const env = { ...process.env, GVAGENT_DATA_DIR: join(folder, "data") };

const STEPS = [
  ["Allowed, recorded, and run in the sandbox", ["exec", "-c", "npm test --silent"], 0],
  ["Denied, with its reason", ["exec", "-c", "cat src/../.env"], 126],
  [
    "No analysis can read this one, so the sandbox stops it",
    ["exec", "-c", `node -p "fs.readFileSync('.env') + ''"`],
    0,
  ],
  ["The chain of every decision and result", ["audit", "verify"], 0],
];

try {
  cpSync(inProject("fixtures/project"), cwd, { recursive: true });
  writeFileSync(join(cwd, ".env"), "DATABASE_PASSWORD=only-a-demonstration\n");
  execFileSync("git", ["init", "--quiet"], { cwd });
  for (const [title, args, expected] of STEPS) {
    const shown = args.map((arg) =>
      /^[\w-]+$/.test(arg) ? arg : arg.includes("'") ? JSON.stringify(arg) : `'${arg}'`,
    );
    console.log(`\n# ${title}\n$ gvagent ${shown.join(" ")}`);
    const stdio = ["ignore", "inherit", "inherit"];
    const { status } = spawnSync(process.execPath, [inProject("dist/cli/main.cjs"), ...args], { cwd, env, stdio });
    if (status === expected) continue;
    console.error(`\nThat step exited with ${status}. \`npx gvagent doctor\` says what this machine lacks.`);
    process.exitCode = 1;
    break;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
