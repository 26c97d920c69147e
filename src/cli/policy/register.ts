import { type Command, Option } from "commander";
import { collect } from "../options.js";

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

  policy
    .command("test")
    .description("run a policy's scenarios and Rego unit tests; nothing is executed")
    .argument("[path]", "a policy folder, or a guardrails file with *.test.yaml beside it", ".")
    .option("--policy <path>", "a layer above it; repeat it for several, base first", collect)
    .option("--strict", "fail on warnings too")
    .addOption(new Option("--format <format>", "what to print").choices(["text", "json", "junit", "github"]))
    .addOption(new Option("--json", "the same as --format json").conflicts("format"))
    .option("--watch", "run again whenever a file changes")
    .action(async (path, flags) => (await import("./test.js")).test(path, flags));
}
