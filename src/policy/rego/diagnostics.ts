import type { OpaRun } from "./opa.js";
import { type Origins, traced } from "./origins.js";
import { type Problem, RegoError } from "./problems.js";
import { OWN_FOLDER } from "./sources.js";

interface OpaError {
  message: string;
  location?: { file: string; row: number };
  details?: { pos?: number; oneOf?: unknown[] };
}

const NOT_DETERMINISTIC =
  /^(http\.send|net\.lookup_ip_addr|opa\.runtime|rand\.intn|uuid\.rfc4122|io\.jwt\.(encode|decode_))/;

function explain({ message, details }: OpaError): string {
  const missing = /^undefined function (?!data\.)(\S+)$/.exec(message)?.[1];
  if (missing && NOT_DETERMINISTIC.test(missing)) {
    return `${missing} is refused: it is not deterministic, so a decision could not be replayed`;
  }
  if (missing) return `${missing} is neither one of your functions nor a supported built-in (see docs/rego.md)`;
  return details?.oneOf?.length ? `${message} (the fields there: ${details.oneOf.join(", ")})` : message;
}

/** The problems that `opa check --format=json` reports. Those in gvagent's modules only follow from an author's. */
export function checkProblems({ failed, stdout, stderr }: OpaRun): Problem[] {
  if (!failed) return [];
  const report = stderr || stdout;
  const errors: OpaError[] = report.startsWith("{") ? (JSON.parse(report).errors ?? []) : [];
  const problems = errors.flatMap((error) => {
    const { file = OWN_FOLDER, row = 1 } = error.location ?? {};
    return file.startsWith(OWN_FOLDER) ? [] : [{ file, line: Math.max(row, 1), message: explain(error) }];
  });
  if (problems.length > 0) return problems;
  throw new Error(`compile Rego: opa check: ${errors.map(({ message }) => message).join("; ") || report.trim()}`);
}

/** `opa build` reports in text only. */
export function buildError({ stdout, stderr }: OpaRun, origins: Origins): Error {
  const report = (stderr || stdout).trim();
  const problems = Array.from(report.matchAll(/([^\s:]+\.rego):(\d+): (.*)/g), ([, file = "", line, message = ""]) => ({
    file,
    line: Number(line),
    message,
  }));
  return problems.length > 0
    ? new RegoError(problems.map((problem) => traced(origins, problem)))
    : new Error(`compile Rego: opa build: ${report}`);
}
