import type { Command } from "commander";

export function registerImages(program: Command): void {
  program
    .command("images")
    .description("make the images for the Docker sandbox")
    .command("build")
    .description("build gvagent/base and the images made from it")
    .argument("[names...]", "base, node or python (default: all)")
    .option("--base-image <image>", "the Debian or Ubuntu image to make gvagent/base from")
    .option("--network <name>", "the Docker network for package installs, such as host")
    .option("--cache-from <images...>", "loaded or pulled images whose steps may be reused")
    .action(async (names, flags) => (await import("./build.js")).build(names, flags));
}
