// The Merkle tree of RFC 6962, section 2.1. Hashes are lower-case hex.
import { hash } from "node:crypto";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}

/** The leaf hash of `bytes[start, end)`. It borrows the byte before `start` for the prefix, which saves a copy. */
export function leafHashWithin(bytes: Buffer, start: number, end: number): string {
  const borrowed = bytes[start - 1] as number;
  bytes[start - 1] = 0;
  const leaf = sha256(new Uint8Array(bytes.buffer, bytes.byteOffset + start - 1, end - start + 1));
  bytes[start - 1] = borrowed;
  return leaf;
}

export function leafHash(line: Uint8Array): string {
  return sha256(Buffer.concat([Buffer.of(0), line]));
}

export function nodeHash(left: string, right: string, scratch: Buffer = Buffer.alloc(65, 1)): string {
  scratch.write(left + right, 1, "hex");
  return sha256(scratch);
}

/** A growing tree that keeps only the roots of its complete subtrees, largest first: one for each set bit of `size`. */
export class Tree {
  readonly #scratch = Buffer.alloc(65, 1);

  constructor(
    public size = 0,
    readonly peaks: string[] = [],
  ) {}

  add(leaf: string): void {
    let node = leaf;
    for (let rest = this.size++; rest % 2 === 1; rest = (rest - 1) / 2) {
      node = nodeHash(this.peaks.pop() as string, node, this.#scratch);
    }
    this.peaks.push(node);
  }

  root(): string {
    if (this.size === 0) return sha256("");
    return this.peaks.reduceRight((right, left) => nodeHash(left, right, this.#scratch));
  }

  copy(): Tree {
    return new Tree(this.size, [...this.peaks]);
  }
}

/** The leaves `[start, end)` under each hash of a leaf's audit path, from its sibling up to the root's child. */
export function auditPathRanges(index: number, size: number): { start: number; end: number }[] {
  const ranges = [];
  for (let start = 0, end = size; end - start > 1; ) {
    let half = 1;
    while (half * 2 < end - start) half *= 2;
    const middle = start + half;
    if (index < middle) {
      ranges.push({ start: middle, end });
      end = middle;
    } else {
      ranges.push({ start, end: middle });
      start = middle;
    }
  }
  return ranges.reverse();
}

/** The root that an audit path leads to, or undefined if no tree of this size has such a path. */
export function rootFromPath(leaf: string, index: number, size: number, path: string[]): string | undefined {
  const ranges = auditPathRanges(index, size);
  if (index >= size || ranges.length !== path.length) return undefined;
  return ranges.reduce((node, { start }, level) => {
    const sibling = path[level] as string;
    return start > index ? nodeHash(node, sibling) : nodeHash(sibling, node);
  }, leaf);
}
