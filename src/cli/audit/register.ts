import type { Command } from "commander";

const FOLDER = "the audit folder (default: audit/ in the data folder)";

export function registerAudit(program: Command): void {
  const audit = program.command("audit").description("verify, read and export the audit trail");

  audit
    .command("verify")
    .description("check the chain, the tree and the signature; changes nothing")
    .argument("[dir]", FOLDER)
    .option("--key <file>", "a verifier key that was kept elsewhere")
    .option("--since <checkpoint>", "an earlier checkpoint that was kept elsewhere")
    .option("--json", "print the verdict as JSON")
    .action(async (dir, flags) => (await import("./verify.js")).verify(dir, flags));
}
