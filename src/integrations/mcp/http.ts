import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createSessions, refuse, type SessionLimits } from "./http-sessions.js";
import type { Service } from "./service.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export interface HttpOptions extends SessionLimits {
  host: string;
  port: number;
  token: string;
  /** Names by which clients reach it, beside `host` and those of loopback. */
  allowedHosts: readonly string[];
  onListening(url: string): void;
}

const bracketed = (host: string): string => (isIPv6(host) ? `[${host}]` : host.toLowerCase());

/** Of equal length whatever the text, so that the comparison's time tells nothing. */
const digest = (text: string): Buffer => hash("sha256", text, "buffer");

/** Serves streamable HTTP at /mcp until `stop` aborts. */
export async function serveHttp(service: Service, options: HttpOptions, stop: AbortSignal): Promise<void> {
  const handle = createSessions(service, options);
  const names = new Set([...LOOPBACK_NAMES, ...[options.host, ...options.allowedHosts].map(bracketed)]);
  const expected = digest(options.token);

  /** A web page that rebinds its name to this address gives that name away, and any other page its origin. */
  function foreignHeader({ host = "", origin }: IncomingHttpHeaders): string | undefined {
    if (!names.has(host.toLowerCase().replace(/:\d+$/, ""))) return "Host";
    return origin === undefined || URL.parse(origin)?.host === host.toLowerCase() ? undefined : "Origin";
  }

  const server = createServer((request, response) => {
    const { headers, url = "" } = request;
    const foreign = foreignHeader(headers);
    const given = /^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
    if (foreign) refuse(response, 403, `the ${foreign} header does not name this server`);
    else if (!timingSafeEqual(digest(given), expected))
      refuse(response, 401, "the bearer token is missing or wrong", { "www-authenticate": "Bearer" });
    else if (url.split("?")[0] !== "/mcp") refuse(response, 404, "MCP is served at /mcp");
    else handle(request, response).catch(() => response.destroy());
  });

  await once(server.listen(options.port, options.host), "listening");
  options.onListening(`http://${bracketed(options.host)}:${(server.address() as AddressInfo).port}/mcp`);
  if (!stop.aborted) await once(stop, "abort");
  server.close();
  server.closeAllConnections();
}
