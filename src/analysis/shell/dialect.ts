// `sh` may be bash or a plain POSIX shell such as dash, which reads some of bash's syntax as other commands.
import type { Command } from "unbash";
import type { Scope } from "./scope.js";

const BASH_ONLY = /^(?:declare|typeset|let|pushd|popd|shopt|source|mapfile|readarray|builtin|printf)$/;

const SPECIAL =
  /^(?:[.:]|break|continue|eval|exec|exit|export|readonly|declare|typeset|local|return|set|shift|source|times|trap|unset)$/;

/** In a POSIX shell these come before functions, and an assignment in front of one outlives it. */
export function isSpecial(builtin: string): boolean {
  return SPECIAL.test(builtin);
}

/** Whether text handed to `scope.parent` may be read by a shell other than bash. */
export function mayBePosix({ analysis, parent, posix }: Scope): boolean {
  const program = analysis.collector.facts.commands[parent ?? -1]?.program ?? "";
  return /^(?:eval|source|\.|trap)$/.test(program) ? posix === true : !/^r?bash$/.test(program);
}

/** Whether a POSIX shell may lack this built-in, or the part of it that assigns. */
export function isBashOnly(builtin: string): boolean {
  return BASH_ONLY.test(builtin);
}

/** Whether a POSIX shell ends this command, or one of its quotes, sooner than bash does. */
export function endsSooner({ name, prefix, suffix }: Command): boolean {
  const parts = [...prefix, ...(name ? [name] : []), ...suffix];
  const backgrounded = parts.findIndex((part) => part.type === "Redirect" && part.operator.startsWith("&"));
  return (
    (backgrounded >= 0 && parts.slice(backgrounded).some((part) => "text" in part)) ||
    parts.some((part) => part.type === "Assignment" && /[\s;&|]/.test(part.index?.text ?? ""))
  );
}

export function reportDialect(text: string, span: Scope["anchor"], { analysis }: Scope): void {
  analysis.collector.unknown("program", text, "sh and bash read this differently", { span });
}
