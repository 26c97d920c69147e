import type { IncomingMessage } from "node:http";
import { readableBody, secretsOn } from "./answer.js";
import { messageOf } from "./connection.js";
import { hasBody } from "./decode.js";
import type { Header } from "./headers.js";
import { answerTo, openOrigin } from "./origin.js";
import { createSwapper, type Swap } from "./swaps.js";
import { parseTarget } from "./target.js";
import type { Services } from "./tunnel.js";

export interface FetchOptions {
  /** The most bytes of the decompressed body to keep. */
  maxBytes: number;
  signal?: AbortSignal;
}

export interface Fetched {
  status: number;
  /** Where the redirects ended. */
  url: string;
  /** Empty if the server names none. */
  contentType: string;
  body: Buffer;
  truncated: boolean;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

const HEADERS: Header[] = [
  ["User-Agent", "gvagent"],
  ["Accept", "*/*"],
  ["Accept-Encoding", "gzip, br"],
];

function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`Cannot fetch ${JSON.stringify(text.slice(0, 200))}: it is not an http:// or https:// URL`);
  }
  if (url.username || url.password) throw new Error(`Cannot fetch from ${url.host}: the URL holds a login`);
  return url;
}

async function readBody(response: IncomingMessage, hidden: Swap[], maxBytes: number) {
  const chunks: Buffer[] = [];
  let size = 0;
  const body = hasBody(response, "GET") ? readableBody(response, hidden) : [];
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}

export async function fetchUrl(services: Services, text: string, maxBytes: number, signal: AbortSignal) {
  let url = webUrl(text);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const target = parseTarget(services.canonicalHost, url.href);
    const origin = await openOrigin(services, target, "GET", signal);
    try {
      const { response } = await answerTo(origin.send("GET", target.resource, HEADERS).end(), origin);
      const { statusCode: status = 0, headers } = response;
      const hidden = secretsOn(origin.route, services.credentialsFor(target.endpoint));
      const hide = createSwapper(hidden).text;
      if (!REDIRECTS.has(status) || headers.location === undefined) {
        const content = await readBody(response, hidden, maxBytes).catch((error) => {
          throw new Error(`Cannot read ${url.href}: ${messageOf(error)}`, { cause: error });
        });
        return {
          status,
          url: url.href,
          contentType: hide(headers["content-type"] ?? ""),
          ...content,
        } satisfies Fetched;
      }
      // Node reads headers as Latin-1, and servers write UTF-8 here.
      url = webUrl(Buffer.from(hide(headers.location), "latin1").toString(), url);
    } finally {
      origin.close();
    }
  }
  throw new Error(`Cannot fetch ${text}: it redirects more than ${MAX_REDIRECTS} times`);
}
