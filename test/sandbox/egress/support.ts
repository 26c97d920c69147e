// Every server here is the test's own, on loopback, and every name is resolved by the table below.
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { canonicalHost } from "../../../src/analysis/destinations.js";
import { createAuthority, createProxy, NODE_PRELOAD, proxyEnvironment } from "../../../src/sandbox/egress/proxy.js";
import { tempFolder } from "../../support/folders.js";

export const ALLOW = { allowed: true };
export const deny = (message) => ({ allowed: false, message });
export const SECRET = "real/Secret+0123456789abcdefXYZ";
export const PLACEHOLDER = "gv-placeholder-1";

/** Stands for the public roots, which sign the servers. */
export const publicCa = await createAuthority();
export const authority = await createAuthority();
export const bound = (...hosts) => ({ authority, credentials: [{ placeholder: PLACEHOLDER, secret: SECRET, hosts }] });

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

export async function listen(server, ...where) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(...(where.length > 0 ? where : [0, "127.0.0.1"])), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { server, port: server.address().port, sockets };
}

export const tcpServer = (handler, ...where) => listen(net.createServer({ allowHalfOpen: true }, handler), ...where);

/** An HTTP server that keeps its requests; with a name, HTTPS. */
export async function webServer(handler = (_, response) => response.end("hello"), name = "", signer = publicCa) {
  const requests = [];
  const record = (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    handler(request, response);
  };
  const server = name ? https.createServer(await signer.issue(name), record) : http.createServer(record);
  return { ...(await listen(server)), requests };
}

/** `events` holds each connection that was judged and each name that was looked up, in order. */
export async function startProxy({ decide = () => ALLOW, names = {}, ...options } = {}) {
  const events = [];
  const refusals = [];
  const proxy = createProxy({
    canonicalHost,
    ca: publicCa.certificate,
    async decide(connection, signal) {
      events.push(connection);
      return decide(connection, signal);
    },
    async lookup(host) {
      events.push(`lookup ${host}`);
      if (!host.endsWith(".test")) throw new Error("no such name");
      return names[host] ?? ["127.0.0.1"];
    },
    onRefusal: (connection, message) => refusals.push({ ...connection, message }),
    ...options,
  });
  onTestFinished(() => proxy.close());
  const { port, sockets } = await listen(net.createServer(proxy.accept));
  const folder = tempFolder({ "ca.pem": publicCa.certificate + authority.certificate, "pre load.cjs": NODE_PRELOAD });
  const files = { caFile: join(folder, "ca.pem"), nodePreload: join(folder, "pre load.cjs") };
  const env = { PATH: process.env.PATH, HOME: folder, ...proxyEnvironment({ port, ...files }) };

  const run = (program, args, { cwd = folder, ...more } = {}) =>
    new Promise((resolve) => {
      execFile(program, args, { cwd, env: { ...env, ...more } }, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
  return { proxy, port, sockets, events, refusals, folder, run, curl: (...args) => run("curl", ["-sS", ...args]) };
}

/** Collects what a socket receives. */
export function watch(socket) {
  let text = "";
  socket.on("error", () => {}).on("data", (chunk) => (text += chunk.toString("latin1")));
  onTestFinished(() => void socket.destroy());
  return {
    socket,
    closed: new Promise((resolve) => socket.on("close", () => resolve(text))),
    sees: (part) => eventually(() => expect(text).toContain(part)).then(() => text),
  };
}

export function rawClient(port, bytes = "") {
  const client = watch(net.connect(port, "127.0.0.1"));
  client.socket.write(bytes);
  return client;
}

export const connectRequest = (host, port) => `CONNECT ${host}:${port} HTTP/1.1\r\n\r\n`;

export async function tunnelTo(proxyPort, host, port) {
  const request = http.request({ host: "127.0.0.1", port: proxyPort, method: "CONNECT", path: `${host}:${port}` });
  const [response, socket] = await once(request.end(), "connect");
  expect(response.statusCode).toBe(200);
  return socket;
}
