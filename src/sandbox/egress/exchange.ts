import type { ClientRequest, IncomingMessage } from "node:http";
import { type Answer, present, secretsOn } from "./answer.js";
import { EgressError, formatAuthority, parseAuthority, Refusal, sameEndpoint } from "./connection.js";
import { inject } from "./credentials.js";
import { endToEndHeaders, type Header, lengthHeader, upgradeHeaders, without } from "./headers.js";
import { answerTo, createOrigin, type Origin, openOrigin } from "./origin.js";
import { parseTarget, type Target } from "./target.js";
import type { Intercepted, Services } from "./tunnel.js";

/** Forwards the requests of one client connection, one at a time. */
export interface Forwarder {
  forward(request: IncomingMessage, upgrade: boolean): Promise<Answer>;
  close(): void;
}

function framing(request: IncomingMessage): Header[] {
  const coding = request.headers["transfer-encoding"]?.toLowerCase();
  if (coding === "chunked") return [["Transfer-Encoding", coding]];
  if (coding !== undefined) throw new EgressError(501, "The only transfer coding for a request is chunked");
  const length = lengthHeader(request);
  return length.length === 0 && /^(POST|PUT|PATCH)$/.test(request.method ?? "") ? [["Content-Length", "0"]] : length;
}

export function createForwarder(services: Services, signal: AbortSignal, tunnel?: Intercepted): Forwarder {
  const { canonicalHost, router } = services;
  let origin = tunnel && createOrigin(services, { ...tunnel, secure: true }, signal);
  let outgoing: ClientRequest | undefined;

  function refuse({ endpoint, path }: Target, method: string, message: string): never {
    services.onRefusal({ ...endpoint, method, path }, message);
    throw new Refusal(message);
  }

  function targetOf({ url = "", method = "", headers }: IncomingMessage): Target {
    if (!tunnel) return parseTarget(canonicalHost, url);
    const own = formatAuthority(tunnel.endpoint);
    const target = parseTarget(canonicalHost, url.startsWith("/") ? `https://${own}${url}` : url);
    const named = [target.endpoint, parseAuthority(canonicalHost, headers.host ?? own, tunnel.endpoint.port)];
    const other = named.find((endpoint) => !sameEndpoint(endpoint, tunnel.endpoint));
    const message = other && `The tunnel is to ${own}, but the request is for ${formatAuthority(other)}`;
    if (message) refuse({ ...target, endpoint: tunnel.endpoint }, method, message);
    return { ...target, secure: true };
  }

  async function judgedOrigin(target: Target, method: string): Promise<Origin> {
    const { endpoint, secure, path } = target;
    if (origin && origin.secure === secure && sameEndpoint(origin.endpoint, endpoint)) {
      const { address } = origin.route;
      await router.judge({ ...endpoint, ...(address && { address }), method, path }, signal);
      return origin;
    }
    origin?.close();
    origin = undefined;
    origin = await openOrigin(services, target, method, signal);
    return origin;
  }

  async function forward(request: IncomingMessage, upgrade: boolean): Promise<Answer> {
    // A server that answered before it had the whole body leaves its connection unusable.
    if (outgoing && !outgoing.writableEnded) outgoing.destroy();
    const method = request.method ?? "GET";
    const target = targetOf(request);
    const transport = upgrade ? upgradeHeaders(request) : framing(request);
    const credentials = services.credentialsFor(target.endpoint);
    const own = without(endToEndHeaders(request), ["host", "expect"]);
    const { headers, undo } = tunnel ? inject(credentials, own) : { headers: own, undo: [] };
    const hasSecret = headers.some(([, value], index) => value !== own[index]?.[1]);
    if (upgrade && hasSecret) refuse(target, method, "A credential is not sent with a request to switch protocols");

    const server = await judgedOrigin(target, method);
    const hidden = [...secretsOn(server.route, credentials), ...undo];
    // A secret can be recognised only in a body that is readable and whole.
    const readable: Header[] = hidden.length > 0 ? [["Accept-Encoding", "identity"]] : [];
    const dropped = [...readable.map(() => "accept-encoding"), ...(hasSecret ? ["range", "if-range"] : [])];
    const sent = server.send(method, target.resource, [...without(headers, dropped), ...readable, ...transport]);
    outgoing = sent;
    if (upgrade) sent.end();
    else request.pipe(sent);

    try {
      const { response, switched } = await answerTo(sent, server);
      if (!switched || upgrade) return present(response, method, hidden, switched);
      switched.destroy();
      throw new EgressError(502, "The server switched protocols unasked");
    } catch (error) {
      sent.destroy();
      throw error;
    }
  }

  return { forward, close: () => origin?.close() };
}
