import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { type Credential, disguises } from "./credentials.js";
import { decodedBody, hasBody, through } from "./decode.js";
import { endToEndHeaders, type Header, lengthHeader, upgradeHeaders, without } from "./headers.js";
import type { Route } from "./router.js";
import { createSwapper, type Swap } from "./swaps.js";

export interface Answer {
  status: number;
  reason: string;
  headers: Header[];
  body: Readable;
  /** The server's socket, if it has switched protocols. */
  switched?: Socket;
}

/** What must not come back along this route: the host's secrets, and the login of a proxy that reads the requests. */
export function secretsOn({ via }: Route, credentials: Credential[]): Swap[] {
  const logins = via?.basic ? [{ secret: via.basic, placeholder: "hidden" }] : [];
  return [...credentials, ...logins].flatMap(disguises);
}

/** The body with every coding undone and every spelling in `hidden` swapped out. */
export function readableBody(response: IncomingMessage, hidden: Swap[]): Readable {
  const body = decodedBody(response, "content-encoding", "transfer-encoding");
  return hidden.length === 0 ? body : through(body, createSwapper(hidden).stream());
}

/** The response as the client gets it. */
export function present(response: IncomingMessage, method: string, hidden: Swap[], switched?: Socket): Answer {
  const { text } = createSwapper(hidden);
  // A server may change the case of a name, so one that holds a secret is left out.
  const isSafe = ([name]: Header) => !hidden.some(([secret]) => name.toLowerCase().includes(secret.toLowerCase()));
  const hasContent = !switched && hasBody(response, method);
  const rewrites = hasContent && hidden.length > 0;
  const headers = rewrites
    ? without(endToEndHeaders(response), ["content-encoding"])
    : [...endToEndHeaders(response), ...(switched ? upgradeHeaders(response) : lengthHeader(response))];
  const untouched = () => (hasContent ? decodedBody(response, "transfer-encoding") : response);

  return {
    status: response.statusCode ?? 502,
    reason: text((response.statusMessage ?? "").replace(/[^ -~]/g, "")),
    headers: headers.filter(isSafe).map(([name, value]) => [name, text(value)]),
    body: rewrites ? readableBody(response, hidden) : untouched(),
    switched,
  };
}
