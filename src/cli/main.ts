#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { registerAudit } from "./audit/register.js";
import { EXIT } from "./exit-codes.js";
import { registerImages } from "./images/register.js";
import { printableLines } from "./terminal-text.js";

const program = new Command("gvagent")
  .description("A policy-first sandboxed execution gateway for AI agents")
  .exitOverride();

registerAudit(program);
registerImages(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  } else {
    process.stderr.write(`gvagent: ${printableLines(error instanceof Error ? error.message : String(error))}\n`);
    process.exitCode = EXIT.usage;
  }
}
