// Builds dist/: the library with its types, the command line, and the programs that run inside each sandbox.
import { execFile } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { build } from "esbuild";

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };
const modules = { ...common, format: "esm", splitting: true };

function licences({ inputs }) {
  const folders = new Set(
    Object.keys(inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []),
  );
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join(
      "\n\n",
    );
  });
}

rmSync("dist", { recursive: true, force: true });

const [cli] = await Promise.all([
  // The command line carries its libraries inside it, because resolving and reading them is most of a short run.
  build({
    ...modules,
    entryPoints: ["src/cli/main.ts"],
    outdir: "dist/cli",
    external: ["dockerode", "pino"],
    minifyWhitespace: true,
    metafile: true,
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  }),
  build({
    ...modules,
    entryPoints: ["src/index.ts"],
    outdir: "dist",
    packages: "external",
    chunkNames: "lib/[name]-[hash]",
  }),
  build({
    ...common,
    format: "esm",
    packages: "external",
    entryPoints: ["src/authoring/replay/thread.ts"],
    outfile: "dist/replay-thread.js",
  }),
  // An image may have an older Node than the host.
  build({
    ...common,
    entryPoints: { runner: "src/sandbox/runner/main.ts", terminal: "src/sandbox/terminal/main.ts" },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    target: "node18",
  }),
  promisify(execFile)("node_modules/.bin/tsc", ["--noCheck"]),
]);
chmodSync("dist/cli/main.js", 0o755);
writeFileSync("dist/cli/LICENSES.txt", licences(cli.metafile).join(`\n\n${"-".repeat(80)}\n\n`));
