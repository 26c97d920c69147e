import type { IncomingMessage } from "node:http";
import { EgressError, messageOf } from "./connection.js";

export type Header = [name: string, value: string];

/** Content-Length is here because framing is always set anew, from what the parser acted on. */
const HOP_BY_HOP = [
  "connection",
  "content-length",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authentication-info",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

export const tokens = (list = ""): string[] => list.toLowerCase().match(/[^\s,]+/g) ?? [];

export function without(headers: Header[], names: string[]): Header[] {
  const unwanted = new Set(names);
  return headers.filter(([name]) => !unwanted.has(name.toLowerCase()));
}

export function headersOf({ rawHeaders }: IncomingMessage): Header[] {
  return rawHeaders.flatMap((name, index): Header[] => (index % 2 ? [] : [[name, rawHeaders[index + 1] ?? ""]]));
}

export function endToEndHeaders(message: IncomingMessage): Header[] {
  return without(headersOf(message), [...HOP_BY_HOP, ...tokens(message.headers.connection)]);
}

export function lengthHeader({ headers }: IncomingMessage): Header[] {
  return headers["content-length"] === undefined ? [] : [["Content-Length", headers["content-length"]]];
}

export function upgradeHeaders({ headers }: IncomingMessage): Header[] {
  return [
    ["Connection", "Upgrade"],
    ["Upgrade", headers.upgrade ?? ""],
  ];
}

export function formatHead(firstLine: string, headers: Header[]): Buffer {
  return Buffer.from([firstLine, ...headers.map((header) => header.join(": ")), "", ""].join("\r\n"), "latin1");
}

/** Many clients show only the status line of a failure, so the message is there as well as in the body. */
export function describeFailure(error: unknown): { status: number; reason: string; headers: Header[]; text: string } {
  const text = `${messageOf(error)}\n`;
  return {
    status: error instanceof EgressError ? error.status : 502,
    reason: text
      .replace(/[^!-~]+/g, " ")
      .trim()
      .slice(0, 500),
    headers: [
      ["Content-Type", "text/plain; charset=utf-8"],
      ["Content-Length", String(Buffer.byteLength(text))],
      ["X-Content-Type-Options", "nosniff"],
    ],
    text,
  };
}

/** A whole response, for a socket that no HTTP server manages. */
export function failureBytes(error: unknown): Buffer {
  const { status, reason, headers, text } = describeFailure(error);
  const head = formatHead(`HTTP/1.1 ${status} ${reason}`, [...headers, ["Connection", "close"]]);
  return Buffer.concat([head, Buffer.from(text)]);
}
