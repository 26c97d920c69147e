/** Where in an audit folder something is. `line` counts from 1 within `file`. */
export interface Place {
  file: string;
  line?: number;
  seq?: number;
}

export function describePlace({ file, line, seq }: Place): string {
  return `${file}${line === undefined ? "" : ` line ${line}`}${seq === undefined ? "" : ` (seq ${seq})`}`;
}

/** The log was read and is not what it must be, as opposed to a failure to read it. */
export class BrokenLog extends Error {
  constructor(
    readonly place: Place,
    readonly reason: string,
  ) {
    super(`${describePlace(place)}: ${reason}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function failure(operation: string, path: string, cause: unknown): Error {
  return new Error(`cannot ${operation} ${path}: ${messageOf(cause)}`, { cause });
}

/** Runs a check, and makes whatever it throws a finding about `place`. */
export function blaming<T>(place: Place, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw new BrokenLog(place, messageOf(error));
  }
}
