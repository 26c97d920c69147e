import type { Socket } from "node:net";
import type { Authority } from "./authority.js";
import { ACCESS_DENIED, HANDSHAKE_RECORD, peekServerNames } from "./client-hello.js";
import { type CanonicalHost, type Connection, type Endpoint, messageOf, toEndpoint } from "./connection.js";
import type { Credential } from "./credentials.js";
import type { Dialer } from "./dialer.js";
import { peekByte, readOpening, sendOff, whenClosed, within } from "./opening.js";
import type { Route, Router } from "./router.js";
import { splice } from "./splice.js";

/** A tunnel whose TLS the proxy has ended. */
export interface Intercepted {
  endpoint: Endpoint;
  route: Route;
}

/** What the connections of one proxy share. */
export interface Services {
  canonicalHost: CanonicalHost;
  router: Router;
  dialer: Dialer;
  headMs: number;
  authority?: Authority;
  credentialsFor(endpoint: Endpoint): Credential[];
  onRefusal(connection: Connection, message: string): void;
  serveHttp(client: Socket, signal: AbortSignal, tunnel?: Intercepted): Promise<void>;
}

/** What the client asked for, and how its protocol answers. */
interface TunnelRequest extends Endpoint {
  established: string | Buffer;
  failed(error: unknown): string | Buffer;
}

/** The client's first byte, unless the server speaks or either side ends before it. */
async function firstClientByte(client: Socket, server: Socket): Promise<number | undefined> {
  const race = new AbortController();
  try {
    const greeting = readOpening(server, peekByte, race.signal).then(() => undefined);
    return await Promise.race([readOpening(client, peekByte, race.signal), greeting]);
  } catch {
    return undefined;
  } finally {
    race.abort();
  }
}

/** The names that the client asks for if it opens with TLS. Throws if one is not the judged host. */
async function checkHello(services: Services, client: Socket, host: string): Promise<string[] | undefined> {
  const names = await within(services.headMs, client, readOpening(client, peekServerNames));
  const other = names?.find((name) => services.canonicalHost(name) !== host);
  if (other !== undefined) throw new Error(`the TLS handshake names ${JSON.stringify(other.slice(0, 255))}`);
  return names;
}

async function endTls(client: Socket, authority: Authority, host: string): Promise<Socket> {
  const [tls, leaf] = await Promise.all([import("node:tls"), authority.issue(host)]);
  return new Promise((resolve, reject) => {
    whenClosed(client).then(() => reject(new Error("the client closed during the TLS handshake")));
    if (client.destroyed) return;
    // Naming `ca` spares loading the root store, which a server has no use for.
    tls
      .createServer({ ...leaf, ca: authority.certificate, ALPNProtocols: ["http/1.1"] }, resolve)
      .on("tlsClientError", reject)
      .emit("connection", client);
  });
}

async function carry(services: Services, client: Socket, signal: AbortSignal, tunnel: Intercepted): Promise<void> {
  const { endpoint, route } = tunnel;
  let isTls = false;
  if ((await firstClientByte(client, route.socket)) === HANDSHAKE_RECORD) {
    try {
      isTls = (await checkHello(services, client, endpoint.host)) !== undefined;
    } catch (error) {
      if (client.readable) services.onRefusal(endpoint, `The tunnel is to ${endpoint.host}, but ${messageOf(error)}`);
      return sendOff(client, ACCESS_DENIED);
    }
  }
  if (!isTls || !services.authority || services.credentialsFor(endpoint).length === 0) {
    return splice(client, route.socket);
  }
  const secured = await within(services.headMs, client, endTls(client, services.authority, endpoint.host));
  await services.serveHttp(secured, signal, tunnel);
}

/** Judges, connects and carries a CONNECT or SOCKS tunnel. Resolves when it is over. */
export async function openTunnel(services: Services, client: Socket, signal: AbortSignal, request: TunnelRequest) {
  let tunnel: Intercepted;
  try {
    const endpoint = toEndpoint(services.canonicalHost, request.host, request.port);
    tunnel = { endpoint, route: await services.router.open(endpoint, "tunnel", signal) };
  } catch (error) {
    return sendOff(client, request.failed(error));
  }
  try {
    client.write(request.established);
    await carry(services, client, signal, tunnel);
  } finally {
    tunnel.route.socket.destroy();
  }
}
