import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { brotliCompressSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalHost } from "../../../src/analysis/destinations.js";
import { bindCredentials } from "../../../src/sandbox/egress/credentials.js";
import { createAuthority } from "../../../src/sandbox/egress/proxy.js";
import { createSwapper } from "../../../src/sandbox/egress/swaps.js";
import {
  ALLOW,
  authority,
  bound,
  deny,
  PLACEHOLDER,
  SECRET,
  startProxy,
  tunnelTo,
  watch,
  webServer,
} from "./support.js";

const BEARER = ["-H", `Authorization: Bearer ${PLACEHOLDER}`];
const base64 = (value) => Buffer.from(value).toString("base64");

async function boundServer(handler, options = {}) {
  const server = await webServer(handler, "api.test");
  return {
    server,
    url: `https://api.test:${server.port}`,
    ...(await startProxy({ ...bound("api.test"), ...options })),
  };
}

describe("injection", () => {
  test("puts the secret in headers and Basic logins, and judges every request", async () => {
    const decide = ({ method }) => (method === "DELETE" ? deny("no deleting") : ALLOW);
    const { server, url, curl, events } = await boundServer(undefined, { decide });
    const requests = [
      [...BEARER, `${url}/a?x=${PLACEHOLDER}`],
      ["-u", `git:${PLACEHOLDER}`, `${url}/b`],
      ["-XDELETE", `${url}/c`],
    ];
    expect((await curl(...requests.flatMap((each) => ["--next", ...each]).slice(1))).stdout).toBe(
      "hellohellono deleting\n",
    );
    expect(server.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      [`/a?x=${PLACEHOLDER}`, `Bearer ${SECRET}`],
      ["/b", `Basic ${base64(`git:${SECRET}`)}`],
    ]);
    const judged = { host: "api.test", port: server.port, address: "127.0.0.1" };
    expect(events.slice(2)).toEqual([
      judged,
      { ...judged, method: "GET", path: "/a" },
      { ...judged, method: "GET", path: "/b" },
      { ...judged, method: "DELETE", path: "/c" },
    ]);
  });

  test("works through SOCKS too", async () => {
    const { server, url, curl, port } = await boundServer();
    await curl("-x", `socks5h://127.0.0.1:${port}`, ...BEARER, url);
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  });

  test("another host and plain HTTP get only the placeholder", async () => {
    const [other, plain] = [await webServer(undefined, "other.test"), await webServer()];
    const { curl } = await startProxy(bound("api.test"));
    await curl(...BEARER, `https://other.test:${other.port}`, `http://api.test:${plain.port}`);
    await curl(...BEARER, "-p", `http://api.test:${plain.port}`);
    expect([...other.requests, ...plain.requests].map((each) => each.headers.authorization)).toEqual(
      Array(3).fill(`Bearer ${PLACEHOLDER}`),
    );
  });

  test.each([
    [["-H", "Host: other.test"], "but the request is for other.test"],
    [["--request-target", "https://other.test/"], "but the request is for other.test:443"],
    [["-H", "Connection: Upgrade", "-H", "Upgrade: websocket"], "A credential is not sent with a request to switch"],
  ])("refuses %j", async (flags, message) => {
    const { server, url, curl, refusals } = await boundServer();
    expect((await curl(...BEARER, ...flags, url)).stdout).toContain(message);
    expect([server.requests, refusals.length]).toEqual([[], 1]);
  });

  test("an Upgrade without a credential works", async () => {
    const { server, port } = await boundServer();
    server.server.on("upgrade", (_, socket) =>
      socket.pipe(socket).write("HTTP/1.1 101 Ok\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"),
    );
    const socket = await tunnelTo(port, "api.test", server.port);
    const client = watch(tls.connect({ socket, servername: "api.test", ca: authority.certificate }));
    client.socket.write("GET / HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\nframe");
    expect(await client.sees("frame")).toContain("101 Ok");
  });

  test.each([
    ["another name", () => webServer(undefined, "other.test")],
    ["an unknown signer", async () => webServer(undefined, "api.test", await createAuthority())],
  ])("a server with %s gets no request", async (_, start) => {
    const { port, requests } = await start();
    const { curl } = await startProxy(bound("api.test"));
    expect((await curl(...BEARER, `https://api.test:${port}`)).stdout).toContain("TLS with api.test failed");
    expect(requests).toEqual([]);
  });

  test("a binding names a host, a port or the names below a suffix", async () => {
    const find = bindCredentials(canonicalHost, bound("A.test", "b.test:8443", "*.c.test").credentials);
    const endpoints = ["a.test:1", "x.a.test:1", "b.test:8443", "b.test:443", "x.y.c.test:1", "c.test:1", "xc.test:1"];
    const isBound = ([host, port]) => find({ host, port: Number(port) }).length > 0;
    expect(endpoints.filter((each) => isBound(each.split(":")))).toEqual(["a.test:1", "b.test:8443", "x.y.c.test:1"]);
    await expect(startProxy(bound("*"))).rejects.toThrow('Cannot bind a credential to "*"');
    await expect(startProxy({ ...bound("a.test"), authority: undefined })).rejects.toThrow("without an authority");
    const credentials = [{ placeholder: PLACEHOLDER, secret: `${SECRET}\r\n`, hosts: ["a.test"] }];
    await expect(startProxy({ authority, credentials })).rejects.toThrow("printable ASCII");
  });
});

describe("a server that repeats the secret", () => {
  test("in its status line, headers and body shows the placeholder", async () => {
    const { url, curl } = await boundServer(({ headers }, response) => {
      const body = `${headers.authorization} ${headers["x-key"]} ${encodeURIComponent(SECRET)} ${SECRET.replace("/", "\\/")}`;
      response
        .writeHead(200, SECRET, {
          "X-Echo": body,
          [encodeURIComponent(SECRET).toLowerCase()]: "1",
          "Content-Length": body.length,
        })
        .end(body);
    });
    const { stdout, code } = await curl("-i", "-u", `me:${PLACEHOLDER}`, "-H", `X-Key: ${PLACEHOLDER}`, url);
    const echo = `Basic ${base64(`me:${PLACEHOLDER}`)} ${PLACEHOLDER} ${PLACEHOLDER} ${PLACEHOLDER}`;
    expect([code, stdout.split(echo).length - 1]).toEqual([0, 2]);
    expect(stdout).not.toContain("0123456789");
  });

  test.each(["", "a", "ab"])("in base64 after %j, on a later request, does not reveal it", async (prefix) => {
    const { url, curl } = await boundServer((_, response) => response.end(base64(prefix + SECRET)));
    expect(Buffer.from((await curl(url)).stdout, "base64").toString("latin1")).toContain(PLACEHOLDER.slice(1, -1));
  });

  test.each([
    ["Content-Encoding", "gzip", gzipSync, PLACEHOLDER],
    ["Content-Encoding", "gzip, br", (value) => brotliCompressSync(gzipSync(value)), PLACEHOLDER],
    ["Transfer-Encoding", "gzip, chunked", gzipSync, PLACEHOLDER],
    ["Content-Encoding", "zstd", (value) => value, "The response has an encoding that the proxy cannot read\n"],
  ])("under %s: %s does not reveal it", async (name, coding, encode, shown) => {
    const { url, curl } = await boundServer((_, response) => response.setHeader(name, coding).end(encode(SECRET)));
    expect((await curl("--compressed", ...BEARER, url)).stdout).toBe(shown);
  });

  test("is not asked for a part of its answer", async () => {
    const { server, url, curl } = await boundServer();
    await curl("-r", "0-9", ...BEARER, url);
    await curl("-r", "0-9", url);
    expect(server.requests.map((each) => each.headers.range)).toEqual([undefined, "bytes=0-9"]);
  });
});

describe("swapping in a stream", () => {
  const swapper = createSwapper([
    [SECRET, "<long>"],
    ["real/Sec", "<short>"],
  ]);

  test("gives the same bytes wherever the chunks end", async () => {
    const piece = fc.oneof(fc.constantFrom(SECRET, SECRET.slice(0, 12), "real/", "\n", "\xff"), fc.string());
    await fc.assert(
      fc.asyncProperty(fc.array(piece), fc.integer({ min: 1, max: 50 }), async (pieces, size) => {
        const input = pieces.join("");
        const chunks = (input.match(new RegExp(`[^]{1,${size}}`, "g")) ?? []).map((each) =>
          Buffer.from(each, "latin1"),
        );
        const output = await text(Readable.from(chunks).pipe(swapper.stream()).setEncoding("latin1"));
        expect(output).toBe(input.replaceAll(SECRET, "<long>").replaceAll("real/Sec", "<short>"));
      }),
    );
  });

  test("passes a whole line at once, and holds a right guess no longer than a wrong one", () => {
    const passed = (input) => {
      const stream = swapper.stream();
      stream.write(input);
      return String(stream.read());
    };
    expect(["data: 1\n\n", "line\nreal/", "line\nwrong"].map(passed)).toEqual(["data: 1\n\n", "line\n", "line\n"]);
  });
});
