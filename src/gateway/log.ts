import { hostname } from "node:os";
import type { Logger } from "pino";
import type { Redactor } from "../redaction/redactor.js";

const LEVELS = ["debug", "info", "warn", "error"] as const;

type Level = (typeof LEVELS)[number];

/** The operator's diagnostics. The record of what was decided is the audit log. */
export interface Log {
  write(level: Level, message: string, fields?: object): void;
  close(): Promise<void>;
}

/** A short run usually has nothing to say, so pino is loaded, and the file made, by the first line. */
export function createLog(file: string, redactor: Redactor): Log {
  const name = process.env.GVAGENT_LOG_LEVEL || "info";
  const least = LEVELS.indexOf(name.toLowerCase() as Level);
  if (least < 0) throw new Error(`GVAGENT_LOG_LEVEL: "${name}" is not one of ${LEVELS.join(", ")}`);
  let opened: Promise<{ logger: Logger; end(): void }> | undefined;
  let written: Promise<unknown> = Promise.resolve();

  async function open(): Promise<{ logger: Logger; end(): void }> {
    const { default: pino } = await import("pino");
    const destination = pino.destination({ dest: file, mkdir: true, sync: true, mode: 0o600 });
    const base = { agent: process.env.GVAGENT_ID || hostname(), pid: process.pid };
    const logger = pino({ level: "debug", base, timestamp: pino.stdTimeFunctions.isoTime }, destination);
    return { logger, end: () => destination.end() };
  }

  return {
    write(level, message, fields = {}) {
      if (LEVELS.indexOf(level) < least) return;
      opened ??= open();
      // Diagnostics that cannot be written do not stop a call.
      written = opened
        .then(({ logger }) => logger[level](redactor.value(fields), redactor.text(message)))
        .catch(() => {});
    },
    async close() {
      await written;
      await opened?.then(
        ({ end }) => end(),
        () => {},
      );
    },
  };
}
