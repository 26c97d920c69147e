export type FileKind = "file" | "folder" | "missing" | "unknown" | { link: string };

export interface GuardedPath {
  path: string;
  /** Denied outright, not just read-only. */
  hidden: boolean;
}

/** The filesystem as the command will see it. Paths are absolute, with no link before their last name. */
export interface FileView {
  kind(path: string): FileKind;
  /** The names in a folder; undefined where analysis cannot look. */
  list(folder: string): string[] | undefined;
  guardedWithin(folder: string): GuardedPath[];
}
