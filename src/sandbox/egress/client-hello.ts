// The server names in a TLS ClientHello (RFC 8446 sections 4.1.2 and 5.1, RFC 6066 section 3).
import type { Parser } from "./opening.js";

export const HANDSHAKE_RECORD = 22;

/** A fatal `access_denied` alert. */
export const ACCESS_DENIED = Buffer.from([21, 3, 3, 0, 2, 2, 49]);

const TLS_MAJOR = 3;
const CLIENT_HELLO = 1;
const SERVER_NAME = 0;
const MAX_RECORDS = 256;

function createCursor(bytes: Buffer) {
  let offset = 0;
  const take = (length: number): Buffer => {
    offset += length;
    if (offset > bytes.length) throw new Error("the TLS ClientHello is malformed");
    return bytes.subarray(offset - length, offset);
  };
  const integer = (size: number): number => take(size).readUIntBE(0, size);
  return { take, integer, vector: (size: number) => take(integer(size)), done: () => offset === bytes.length };
}

function serverNames(body: Buffer): string[] {
  const hello = createCursor(body);
  // The version and random, then the session id, cipher suites and compression methods.
  hello.take(34);
  for (const size of [1, 2, 1]) hello.vector(size);
  if (hello.done()) return [];

  const names: string[] = [];
  for (const extensions = createCursor(hello.vector(2)); !extensions.done(); ) {
    const type = extensions.integer(2);
    const data = extensions.vector(2);
    if (type !== SERVER_NAME) continue;
    for (const list = createCursor(createCursor(data).vector(2)); !list.done(); ) {
      list.take(1);
      names.push(list.vector(2).toString("latin1"));
    }
  }
  return names;
}

/** For a stream that starts with a handshake record's type. Gives no names, not even an empty list, if it is not TLS. */
export const peekServerNames: Parser<string[] | undefined> = (bytes) => {
  if (bytes.length > 1 && bytes[1] !== TLS_MAJOR) return { value: undefined, used: 0 };

  // The message may be cut into any number of records.
  const fragments: Buffer[] = [];
  let offset = 0;
  while (offset + 5 <= bytes.length && bytes[offset] === HANDSHAKE_RECORD && fragments.length < MAX_RECORDS) {
    const end = offset + 5 + bytes.readUInt16BE(offset + 3);
    fragments.push(bytes.subarray(offset + 5, end));
    offset = end;
  }
  const message = Buffer.concat(fragments);
  if (message.length > 0 && message[0] !== CLIENT_HELLO) throw new Error("TLS does not begin with a ClientHello");
  const end = message.length < 4 ? 4 : 4 + message.readUIntBE(1, 3);
  if (message.length >= end) return { value: serverNames(message.subarray(4, end)), used: 0 };
  if (offset + 5 <= bytes.length) throw new Error("the TLS ClientHello is interrupted");
  return undefined;
};
