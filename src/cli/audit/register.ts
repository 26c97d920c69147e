import { type Command, Option } from "commander";

const FOLDER = "the audit folder (default: audit/ in the data folder)";

function withFilters(command: Command): Command {
  return command
    .option("--since <time>", "from this time on: 2027-01-31, 2027-01-31T09:00Z, or an age such as 15m, 2h or 7d")
    .option("--until <time>", "before this time")
    .option("--session <id>", "of this session")
    .option("--call <id>", "of this call")
    .option("--actor <name>", "by this actor")
    .option("--action <name>", "with this action, or one under it: tool covers tool.decision")
    .option("--tool <name>", "about this tool")
    .addOption(new Option("--effect <effect>", "decisions with this effect").choices(["allow", "ask", "deny"]))
    .option("--rule <name>", "decisions that name this rule, or one under it");
}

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

  audit
    .command("replay")
    .description("decide every recorded call again with the stored policies, and report any difference")
    .argument("[dir]", FOLDER)
    .option("--json", "print the verdict as JSON")
    .action(async (dir, flags) => (await import("./replay.js")).replay(dir, flags));

  withFilters(audit.command("log"))
    .description("show entries, one a line")
    .argument("[dir]", FOLDER)
    .option("-n, --last <count>", "only the last so many")
    .option("-f, --follow", "go on showing entries as they are written")
    .option("--json", "print the stored lines")
    .action(async (dir, flags) => (await import("./log.js")).log(dir, flags));

  withFilters(audit.command("export"))
    .description("write entries to standard output for another program")
    .argument("[dir]", FOLDER)
    .addOption(new Option("--format <format>", "what to write").choices(["jsonl", "csv", "ocsf"]).default("jsonl"))
    .action(async (dir, flags) => (await import("./export.js")).exportEntries(dir, flags));

  audit
    .command("prove")
    .description("print a proof that one entry is in the log, which checks without the rest")
    .argument("<seq>", "the entry's number")
    .argument("[dir]", FOLDER)
    .action(async (seq, dir) => (await import("./prove.js")).prove(seq, dir));

  audit
    .command("check-proof")
    .description("check a proof and show its entry")
    .argument("<file>", "what `audit prove` printed")
    .requiredOption("--key <file>", "a verifier key that was kept elsewhere")
    .option("--json", "print the verdict as JSON")
    .action(async (file, flags) => (await import("./prove.js")).checkProofFile(file, flags));

  audit
    .command("rotate-key")
    .description("replace the signing key, and print the new verifier key")
    .action(async () => (await import("./rotate-key.js")).rotateKey());

  audit
    .command("archive")
    .description("verify the log against its copy in S3, and bring that copy up to date")
    .argument("<url>", "s3://BUCKET/PREFIX; one prefix holds one log")
    .argument("[dir]", FOLDER)
    .option("--endpoint <url>", "an S3-compatible server (default: AWS_ENDPOINT_URL, or else AWS)")
    .option("--json", "print the outcome as JSON")
    .action(async (url, dir, flags) => (await import("./archive.js")).archive(url, dir, flags));
}
