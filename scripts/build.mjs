// Builds dist/: the library, the command line and the program that runs inside each sandbox.
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });

// The command line carries its libraries inside it, because resolving and reading them is most of a short run.
await build({
  ...common,
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist/cli",
  format: "esm",
  splitting: true,
  external: ["dockerode"],
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});
chmodSync("dist/cli/main.js", 0o755);
