import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import tls from "node:tls";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { peekServerNames } from "../../../src/sandbox/egress/client-hello.js";
import { dial, splice } from "../../../src/sandbox/egress/splice.js";
import { tempFolder } from "../../support/folders.js";
import {
  ALLOW,
  bound,
  connectRequest,
  deny,
  eventually,
  rawClient,
  startProxy,
  tcpServer,
  tunnelTo,
  watch,
  webServer,
} from "./support.js";

const greeter = (...where) => tcpServer((socket) => socket.end("greeting"), ...where);
const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");
const socksRequest = (address, port, command = 1) =>
  Buffer.from([5, 1, 0, 5, command, 0, ...address, port >> 8, port & 255]);
const socksName = (name) => [3, name.length, ...Buffer.from(name)];

describe("judging", () => {
  test("judges the canonical name, resolves once, judges the address, then connects", async () => {
    const { port } = await greeter();
    const proxy = await startProxy();
    expect(await rawClient(proxy.port, connectRequest("API.Test.", port)).closed).toMatch(
      /^HTTP\/1.1 200 .*\r\n\r\ngreeting$/,
    );
    expect(proxy.events).toEqual([
      { host: "api.test", port },
      "lookup api.test",
      { host: "api.test", port, address: "127.0.0.1" },
    ]);
  });

  test("a literal address in any spelling is judged once, as an address", async () => {
    const { port } = await greeter();
    const proxy = await startProxy();
    for (const host of ["0x7f.1", "[::ffff:127.0.0.1]"])
      await rawClient(proxy.port, connectRequest(host, port)).sees("greeting");
    expect(proxy.events).toEqual(Array(2).fill({ host: "127.0.0.1", port, address: "127.0.0.1" }));
  });

  test.each([
    [
      "a denial",
      () => deny("not on the list\r\nX-Evil: é"),
      /^HTTP\/1.1 403 not on the list X-Evil:\r\n.*\r\n\r\nnot on the list/s,
    ],
    ["a throw", () => Promise.reject(new Error("disk full")), /^HTTP\/1.1 403 .*disk full/],
    ["no verdict", () => undefined, /^HTTP\/1.1 403 /],
  ])("%s refuses before any look-up", async (_, decide, answer) => {
    const { port, sockets } = await greeter();
    const proxy = await startProxy({ decide });
    expect(await rawClient(proxy.port, connectRequest("api.test", port)).closed).toMatch(answer);
    expect([proxy.events, sockets.size]).toEqual([[{ host: "api.test", port }], 0]);
  });

  test("skips refused and dead addresses, judging each before it is tried", async () => {
    const { port } = await greeter();
    const refused = await greeter(port, "127.0.0.2");
    (await greeter(port, "127.0.0.3")).server.close();
    const proxy = await startProxy({
      names: { "api.test": ["::ffff:127.0.0.2", "127.0.0.3", "127.0.0.1"], "inner.test": ["127.0.0.2"] },
      decide: ({ address }) => (address === "127.0.0.2" ? deny("private") : ALLOW),
    });
    await rawClient(proxy.port, connectRequest("api.test", port)).sees("greeting");
    expect(proxy.events.slice(2).map((each) => each.address)).toEqual(["127.0.0.2", "127.0.0.3", "127.0.0.1"]);
    await rawClient(proxy.port, connectRequest("inner.test", port)).sees("403 private");
    expect(refused.sockets.size).toBe(0);
  });

  test.each([
    ["api.test", "400 api.test needs a port"],
    ["api.test:70000", "400 api.test needs a port"],
    ["a.test@b.test:1", "is not a valid host"],
    ["nowhere.invalid:1", "502 Cannot connect to nowhere.invalid:1: no such name"],
  ])("CONNECT %s names its fault", async (target, answer) => {
    const proxy = await startProxy();
    expect(await rawClient(proxy.port, `CONNECT ${target} HTTP/1.1\r\n\r\n`).closed).toContain(answer);
  });
});

describe("SOCKS5", () => {
  test("takes a request a byte at a time, and keeps data that came early", async () => {
    const { port } = await tcpServer((socket) => socket.pipe(socket));
    const client = rawClient((await startProxy()).port);
    client.socket.setNoDelay(true);
    for (const byte of socksRequest(socksName("api.test"), port)) await turn(client.socket.write(Buffer.from([byte])));
    client.socket.end("early");
    expect(await client.closed).toBe("\x05\0\x05\0\0\x01\0\0\0\0\0\0early");
  });

  test("answers each failure with its code", async () => {
    const { port } = await greeter();
    const proxy = await startProxy({ decide: () => deny("no") });
    const code = async (bytes) => (await rawClient(proxy.port, bytes).closed).charCodeAt(3);
    expect(await code(socksRequest([1, 127, 0, 0, 1], port))).toBe(2);
    expect(await code(socksRequest([4, ...Array(10).fill(0), 255, 255, 127, 0, 0, 1], port))).toBe(2);
    expect(await code(socksRequest(socksName("api.test"), port, 3))).toBe(7);
    expect(await code(socksRequest([9, 0], port))).toBe(8);
    expect(await rawClient(proxy.port, Buffer.from([5, 1, 2])).closed).toBe("\x05\xff");
    expect(proxy.events.map((each) => each.address)).toEqual(["127.0.0.1", "127.0.0.1"]);
  });
});

describe("the name in a TLS handshake", () => {
  test("must be the judged one", async () => {
    const { port, sockets } = await webServer(undefined, "other.test");
    const proxy = await startProxy();
    const socket = await tunnelTo(proxy.port, "api.test", port);
    const [error] = await once(tls.connect({ socket, servername: "other.test" }), "error");
    expect(error.message).toMatch(/access denied/);
    expect(proxy.refusals).toEqual([
      { host: "api.test", port, message: 'The tunnel is to api.test, but the TLS handshake names "other.test"' },
    ]);
    expect([...sockets].map((each) => each.bytesRead)).toEqual([0]);
  });

  test("is found however the hello is cut into records", async () => {
    const { server, port } = await tcpServer(() => {});
    watch(tls.connect({ host: "127.0.0.1", port, servername: "api.test" }));
    const [hello] = await once((await once(server, "connection"))[0], "data");
    fc.assert(
      fc.property(fc.integer({ min: 10, max: 600 }), fc.nat(), (size, cut) => {
        const records = [];
        for (let offset = 5; offset < hello.length; offset += size) {
          const part = hello.subarray(offset, offset + size);
          records.push(Buffer.from([22, 3, 1, part.length >> 8, part.length & 255]), part);
        }
        const bytes = Buffer.concat(records);
        expect(peekServerNames(bytes.subarray(0, cut % bytes.length))).toBeUndefined();
        expect(peekServerNames(bytes)).toEqual({ value: ["api.test"], used: 0 });
      }),
    );
  });

  test("other protocols pass, whoever speaks first, even to a host with a credential", async () => {
    const first = await greeter();
    const echo = await tcpServer((socket) => socket.pipe(socket));
    const proxy = await startProxy(bound("api.test"));
    await rawClient(proxy.port, connectRequest("api.test", first.port)).sees("greeting");
    await rawClient(proxy.port, `${connectRequest("api.test", echo.port)}\x16\x01binary`).sees("\x16\x01binary");
  });
});

describe("carrying", () => {
  test("a relay and a tunnel on a Unix socket keep every byte, both ways, across a half-close", async () => {
    const data = randomBytes(24 * 2 ** 20);
    const { port } = await tcpServer((socket) => {
      const hash = createHash("sha256");
      socket.on("data", (chunk) => hash.update(chunk));
      socket.on("end", () => socket.end(Buffer.concat([data, Buffer.from(hash.digest("hex"))])));
    });
    const path = join(tempFolder(), "proxy.sock");
    await tcpServer((await startProxy()).proxy.accept, path);
    const relay = await tcpServer((client) => splice(client, dial({ path })));

    const socket = (await tunnelTo(relay.port, "api.test", port)).end(data);
    const chunks = [];
    for await (const chunk of socket.pipe(new PassThrough())) chunks.push(await turn(await turn(chunk)));
    expect(sha(Buffer.concat(chunks))).toBe(sha(Buffer.concat([data, Buffer.from(sha(data))])));
  });

  test("a client may go on sending after the server has finished", async () => {
    const server = await greeter();
    const socket = net.connect({ port: (await startProxy()).port, host: "127.0.0.1", allowHalfOpen: true });
    socket.write(connectRequest("api.test", server.port));
    await once(socket.resume(), "end");
    socket.end("late");
    expect(await watch([...server.sockets][0]).closed).toBe("late");
  });

  test("a client that does not read holds the server back", async () => {
    const server = await tcpServer((socket) => socket.end(Buffer.alloc(128 * 2 ** 20)));
    const proxy = await startProxy();
    await tunnelTo(proxy.port, "api.test", server.port);
    for (let turns = 0; turns < 2000; turns++) await turn();
    expect([...proxy.sockets][0].writableLength).toBeLessThanOrEqual(2 ** 20);
    expect([...server.sockets][0].writableFinished).toBe(false);
  });

  test("a relay whose proxy is gone closes its client", async () => {
    const relay = await tcpServer((client) => splice(client, dial({ path: join(folder, "none.sock") })));
    const folder = tempFolder();
    expect(await rawClient(relay.port, "hello").closed).toBe("");
  });
});

describe("limits", () => {
  test.each(["", "GET http://api.test/ HT", "\x05\x01", "\x05\x01\0\x05"])(
    "an unfinished head %j is cut off",
    async (bytes) => {
      const proxy = await startProxy({ headMs: 50 });
      await rawClient(proxy.port, bytes).closed;
      expect(proxy.events).toEqual([]);
    },
  );

  test("a decision may take longer than a head may", async () => {
    const { port } = await webServer();
    const proxy = await startProxy({
      headMs: 700,
      decide: ({ address }) => (address ? ALLOW : new Promise((done) => setTimeout(done, 1000, ALLOW))),
    });
    const results = await Promise.all([[], ["-p"]].map((flags) => proxy.curl(...flags, `http://api.test:${port}/`)));
    expect(results.map((each) => each.stdout)).toEqual(["hello", "hello"]);
  });

  test("a head that is too large is refused", async () => {
    const proxy = await startProxy();
    await rawClient(proxy.port, `GET http://api.test/ HTTP/1.1\r\nA: ${"a".repeat(70_000)}\r\n\r\n`).closed;
    expect(proxy.events).toEqual([]);
  });

  test.each([
    (port) => connectRequest("ask.test", port),
    (port) => socksRequest(socksName("ask.test"), port),
    (port) => `GET http://ask.test:${port}/ HTTP/1.1\r\n\r\n`.repeat(2),
  ])("a client that hangs up keeps its place until its decision ends, and is not connected (%#)", async (request) => {
    const { port, sockets } = await greeter();
    const waits = [];
    const decide = ({ host }, signal) =>
      host === "ask.test" ? new Promise((answer) => waits.push({ answer, signal })) : ALLOW;
    const proxy = await startProxy({ maxConnections: 1, decide });
    const first = rawClient(proxy.port, request(port));
    await eventually(() => expect(waits).toHaveLength(1));
    first.socket.resetAndDestroy();
    await eventually(() => expect(waits[0].signal.aborted).toBe(true));
    expect(await rawClient(proxy.port).closed).toContain("503 A session may have 1 connections open");

    waits[0].answer(ALLOW);
    await rawClient(proxy.port, connectRequest("api.test", port)).sees("greeting");
    expect([proxy.events.includes("lookup ask.test"), sockets.size]).toEqual([false, 1]);
  });

  test("malformed input, cut off anywhere, leaks no place and no socket", async () => {
    const server = await tcpServer((socket) => socket.resume().on("end", () => socket.end()));
    const decide = ({ host, port }) => (host === "api.test" && port === server.port ? ALLOW : deny("no"));
    const proxy = await startProxy({ decide, maxConnections: 8, headMs: 1000, ...bound("api.test") });
    const starts = [
      Buffer.alloc(0),
      Buffer.from([5]),
      socksRequest(socksName("api.test"), server.port),
      Buffer.from(`${connectRequest("api.test", server.port)}\x16\x03\x01\0\x09\x01\0\0\x05`),
      Buffer.from(`POST http://api.test:${server.port}/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n`),
      Buffer.from(`GET http://api.test:${server.port}/ HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n`),
    ];
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...starts),
        fc.uint8Array({ maxLength: 40 }),
        fc.boolean(),
        async (start, rest, reset) => {
          const client = rawClient(proxy.port, Buffer.concat([start, rest]));
          await once(client.socket, "connect");
          await turn(await turn());
          if (reset) client.socket.resetAndDestroy();
          else client.socket.end();
          expect(await client.closed).not.toContain(" 503 ");
        },
      ),
      { numRuns: 300 },
    );
    await eventually(() =>
      expect([...proxy.sockets, ...server.sockets].filter((each) => !each.destroyed)).toHaveLength(0),
    );
  });

  test("close ends tunnels and open decisions, and takes no more", async () => {
    const server = await tcpServer((socket) => socket.pipe(socket));
    const { proxy, port, events } = await startProxy({
      decide: ({ host }) => (host === "ask.test" ? new Promise(() => {}) : ALLOW),
    });
    const clients = ["api.test", "ask.test"].map((host) => rawClient(port, `${connectRequest(host, server.port)}ping`));
    await clients[0].sees("ping");
    await eventually(() => expect(events).toHaveLength(4));
    await proxy.close();
    await Promise.all(clients.map((each) => each.closed));
    expect(await rawClient(port, connectRequest("api.test", server.port)).closed).toBe("");
  });
});
