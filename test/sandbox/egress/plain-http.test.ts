import { randomBytes } from "node:crypto";
import { getEventListeners, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ALLOW, deny, eventually, rawClient, startProxy, tcpServer, webServer } from "./support.js";

const get = (url, ...headers) => [`GET ${url} HTTP/1.1`, ...headers, "", ""].join("\r\n");
const echoBody = async (request, response) => response.end(`[${await text(request).catch(() => "")}]`);

test("judges each request on a kept-alive connection, with its method and path", async () => {
  const server = await webServer((request, response) => response.end(`[${request.url}]`));
  const proxy = await startProxy({ decide: ({ path }) => (path === "/admin" ? deny("no admin") : ALLOW) });
  const base = `http://api.test:${server.port}`;
  const client = rawClient(
    proxy.port,
    ["/a?q='1'", "/x/%2e%2e/%61dmin", "/b%2fc"].map((path) => get(base + path)).join(""),
  );

  expect(await client.sees("[/b%2fc]")).toMatch(/\[\/a\?q='1'\].*403 no admin.*no admin\n.*200 OK/s);
  const named = { host: "api.test", port: server.port, method: "GET" };
  expect(proxy.events).toEqual([
    { ...named, path: "/a" },
    "lookup api.test",
    ...["/a", "/admin", "/b%2Fc"].map((path) => ({ ...named, address: "127.0.0.1", path })),
  ]);
  expect([server.requests.length, server.sockets.size]).toEqual([2, 1]);
});

test("another host on the same connection is judged from its name on", async () => {
  const { port, requests } = await webServer();
  const proxy = await startProxy({ decide: ({ host }) => (host === "b.test" ? deny("not b") : ALLOW) });
  await rawClient(proxy.port, get(`http://a.test:${port}/`) + get(`http://b.test:${port}/`)).sees("not b\n");
  expect([requests.length, proxy.events.includes("lookup b.test")]).toEqual([1, false]);
});

test("sends the judged Host and no hop-by-hop header, either way", async () => {
  const { port, requests } = await webServer((_, response) =>
    response.writeHead(200, { Connection: "x-hop", "X-Hop": "1", "Set-Cookie": ["a=1", "b=2"] }).end("done"),
  );
  const headers = [
    "Host: other.test",
    "Connection: x-drop",
    "X-Drop: 1",
    "Proxy-Authorization: Basic eA==",
    "TE: trailers",
    "X-Keep: 1",
  ];
  const answer = await rawClient((await startProxy()).port, get(`http://API.test:${port}/`, ...headers)).sees("done");
  expect(requests[0].headers).toEqual({ host: `api.test:${port}`, "x-keep": "1", connection: "keep-alive" });
  expect(answer).toContain("Set-Cookie: a=1\r\nSet-Cookie: b=2");
  expect(answer).not.toMatch(/x-hop/i);
});

test("a body stays a body, whatever the Connection header names", async () => {
  const { port, requests } = await webServer(echoBody);
  const inner = get("/smuggled", "Host: api.test");
  const url = `http://api.test:${port}/`;
  const sized = get(url, "Connection: content-length", `Content-Length: ${inner.length}`) + inner;
  const chunked = `${get(url, "Transfer-Encoding: chunked")}3\r\nabc\r\n0\r\n\r\n`;
  expect(await rawClient((await startProxy()).port, sized + chunked).sees("[abc]")).toContain(`[${inner}]`);
  expect(requests.map((each) => each.url)).toEqual(["/", "/"]);
});

test("Upgrade joins the two sockets, and a declined one carries nothing more", async () => {
  const { server, port } = await webServer();
  server.on("upgrade", (request, socket) => {
    if (request.url === "/no") return socket.pipe(socket).write("HTTP/1.1 400 No\r\nContent-Length: 2\r\n\r\nno");
    socket.pipe(socket).write("HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nfirst ");
  });
  const proxy = await startProxy();
  const upgrade = (path) =>
    rawClient(proxy.port, `${get(`http://api.test:${port}${path}`, "Connection: Upgrade", "Upgrade: websocket")}early`);
  expect(await upgrade("/").sees("first early")).toMatch(/^HTTP\/1.1 101 .*Upgrade: websocket/s);
  expect(await upgrade("/no").closed).toMatch(/^HTTP\/1.1 400 No.*\r\n\r\nno$/s);
});

test("an offer of HTTP/2 is dropped, and the request goes through with its body", async () => {
  const { port, requests } = await webServer(echoBody);
  const url = `http://api.test:${port}/`;
  expect((await (await startProxy()).curl("--http2", "-d", "body", url, url)).stdout).toBe("[body][body]");
  expect(requests.map((each) => each.headers.upgrade)).toEqual([undefined, undefined]);
});

test("a server that closes after each answer is reached again without a new look-up", async () => {
  const { port } = await tcpServer((socket) => socket.once("data", () => socket.end("HTTP/1.0 200 OK\r\n\r\nold")));
  const proxy = await startProxy();
  expect((await proxy.curl(`http://api.test:${port}/[1-3]`)).stdout).toBe("oldoldold");
  expect(proxy.events.filter((each) => each === "lookup api.test")).toHaveLength(1);
});

test("the head of a stream arrives before its body, and the client's leaving ends it", async () => {
  const { port, sockets } = await webServer((_, response) => response.flushHeaders());
  const client = rawClient((await startProxy()).port, get(`http://api.test:${port}/`));
  await client.sees("200 OK");
  client.socket.destroy();
  await eventually(() => expect([...sockets][0].destroyed).toBe(true));
});

test.each([
  ["HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", 18],
  ["HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", 18],
  ["not http", 22],
  ["HTTP/1.1 101 Unasked\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n", 22],
  ["", 22],
])("a broken answer %j fails in the client", async (answer, code) => {
  const { port } = await tcpServer((socket) => socket.once("data", () => socket.end(answer)));
  expect((await (await startProxy()).curl("-f", `http://api.test:${port}/`)).code).toBe(code);
});

test("requests cannot pile up behind a decision", async () => {
  const proxy = await startProxy({ decide: () => new Promise(() => {}) });
  await rawClient(proxy.port, get("http://api.test/").repeat(1000)).closed;
  expect(proxy.events.length).toBeLessThanOrEqual(1);
});

test.each(["/", "ftp://api.test/"])("%s is not a proxy request", async (url) => {
  await rawClient((await startProxy()).port, get(url, "Host: api.test")).sees("is not a whole http:// or https:// URL");
});

test("large bodies arrive whole and end where they should, on a connection that stays usable", async () => {
  const data = randomBytes(9 * 2 ** 20);
  const { port } = await tcpServer((socket) =>
    socket.on("data", (request) => {
      const head = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Length: ${data.length}\r\n\r\n`);
      if (request.includes("HEAD")) socket.write(head);
      else if (request.includes("/short")) socket.end(Buffer.concat([head, data.subarray(1)]));
      else socket.write(Buffer.concat([head, data, Buffer.from("surplus")]));
    }),
  );
  const { curl, folder } = await startProxy();
  const url = `http://api.test:${port}`;
  expect(await curl("-w", "%{num_connects}", "-o", "#1", `${url}/{a,b}`)).toEqual({
    code: 0,
    stdout: "10",
    stderr: "",
  });
  for (const name of ["a", "b"]) expect(readFileSync(join(folder, name)).equals(data)).toBe(true);
  expect((await curl("-I", url, url)).code).toBe(0);
  expect((await curl("-o", "short", `${url}/short`)).code).toBe(18);
});

test("a client that leaves in the middle of a large body frees the server", async () => {
  const { port, sockets } = await webServer((_, response) => response.end(Buffer.alloc(64 * 2 ** 20)));
  const client = rawClient((await startProxy()).port, get(`http://api.test:${port}/`));
  await once(client.socket, "data");
  client.socket.destroy();
  await eventually(() => expect([...sockets][0].destroyed).toBe(true));
});

test.each([[[]], [["--http2"]]])("nothing gathers on a connection over many requests %j", async (flags) => {
  const { port } = await webServer();
  const signals = new Set();
  const { curl, sockets } = await startProxy({ decide: (_, signal) => signals.add(signal) && ALLOW });
  expect((await curl(...flags, `http://api.test:${port}/[1-200]`)).stdout).toBe("hello".repeat(200));
  const [socket] = sockets;
  expect(sockets.size).toBe(1);
  expect(Math.max(...socket.eventNames().map((name) => socket.listenerCount(name)))).toBeLessThan(10);
  expect(getEventListeners([...signals][0], "abort").length).toBeLessThan(10);
});
