import type { Command } from "commander";

export function registerPolicy(program: Command): void {
  const policy = program.command("policy").description("write, test, compare and ship policies");

  policy
    .command("build")
    .description("check a policy and pack it as a bundle, the same bytes for the same files")
    .argument("[path]", "a policy folder or a guardrails file", ".")
    .requiredOption("-o, --output <file>", "where to write the bundle")
    .option("--sign <file>", "an Ed25519 private key in PEM form; the signature goes beside the bundle, in FILE.sig")
    .option("--json", "print the outcome as JSON")
    .action(async (path, flags) => (await import("./build.js")).build(path, flags));
}
