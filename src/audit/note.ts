// Signed notes: https://c2sp.org/signed-note
import { sign, verify } from "node:crypto";
import type { SignerKey, VerifierKey } from "./keys.js";

export interface Note {
  /** Ends in a line feed. It means nothing until `isSignedBy` holds for a trusted key. */
  text: string;
  signatures: { name: string; id: string; signature: Buffer }[];
}

const MAX_SIGNATURES = 100;

/** Accepts one spelling only, so that no changed byte decodes to the same value. */
export function decodeBase64(text: string): Buffer {
  const bytes = Buffer.from(text, "base64");
  if (bytes.toString("base64") !== text) throw new Error("it holds malformed base64");
  return bytes;
}

export function signNote(text: string, signers: SignerKey[]): string {
  const lines = signers.map(({ privateKey, verifier }) => {
    const signed = Buffer.concat([Buffer.from(verifier.id, "hex"), sign(null, Buffer.from(text), privateKey)]);
    return `— ${verifier.name} ${signed.toString("base64")}\n`;
  });
  return `${text}\n${lines.join("")}`;
}

export function parseNote(note: string): Note {
  const blank = note.lastIndexOf("\n\n");
  const lines = note.slice(blank + 2, -1).split("\n");
  if (blank < 0 || !note.endsWith("\n") || /[^\n -\uffff]/.test(note) || lines.length > MAX_SIGNATURES) {
    throw new Error("it is not a signed note");
  }
  const signatures = lines.map((line) => {
    const [, name, encoded = ""] = /^— ([^\s+]+) (\S{8,})$/.exec(line) ?? [];
    if (name === undefined) throw new Error("it has a malformed signature line");
    const bytes = decodeBase64(encoded);
    return { name, id: bytes.toString("hex", 0, 4), signature: bytes.subarray(4) };
  });
  return { text: note.slice(0, blank + 1), signatures };
}

/** Signatures of other keys are ignored; every one that claims to be this key's must hold. */
export function isSignedBy(note: Note, key: VerifierKey): boolean {
  const claimed = note.signatures.filter(({ name, id }) => name === key.name && id === key.id);
  const text = Buffer.from(note.text);
  return claimed.length > 0 && claimed.every(({ signature }) => verify(null, text, key.publicKey, signature));
}
