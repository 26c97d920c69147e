import net from "node:net";
import { expect, test } from "vitest";
import { upstreamFromEnvironment } from "../../../src/sandbox/egress/proxy.js";
import {
  ALLOW,
  bound,
  connectRequest,
  deny,
  PLACEHOLDER,
  rawClient,
  SECRET,
  startProxy,
  tcpServer,
  webServer,
} from "./support.js";

const LOGIN = `Basic ${Buffer.from("me:p@ss word").toString("base64")}`;

/** A company proxy that sends every tunnel to one port, and answers plain requests with what it was sent. */
async function companyProxy(targetPort, { scheme = "http", login = "me:p%40ss%20word", ...options } = {}) {
  const tunnels = [];
  const company = await webServer(
    ({ url, headers }, response) => {
      response
        .writeHead(headers["proxy-authorization"] === LOGIN ? 200 : 407)
        .end(`${url} ${headers["proxy-authorization"]}`);
    },
    scheme === "https" ? "corp.test" : "",
  );
  company.server.on("connect", ({ url, headers }, client) => {
    tunnels.push(url);
    if (headers["proxy-authorization"] !== LOGIN)
      return client.end(`HTTP/1.1 407 ${headers["proxy-authorization"]}\r\n\r\n`);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(net.connect(targetPort, "127.0.0.1").on("error", () => {})).pipe(client);
  });
  const url = `${scheme}://${login}@corp.test:${company.port}`;
  const upstream = upstreamFromEnvironment({ HTTPS_PROXY: url, http_proxy: url, NO_PROXY: "direct.test" });
  return { tunnels, ...(await startProxy({ upstream, ...options })) };
}

test.each(["http", "https"])("tunnels, injects and fetches through an %s proxy", async (scheme) => {
  const { port, requests } = await webServer(undefined, "api.test");
  const { curl, tunnels, proxy } = await companyProxy(port, { scheme, ...bound(`api.test:${port}`) });
  expect((await curl("https://api.test/")).stdout).toBe("hello");
  expect((await curl("-H", `X-Key: ${PLACEHOLDER}`, `https://api.test:${port}/`)).stdout).toBe("hello");
  expect(String((await proxy.fetch("https://api.test/", { maxBytes: 9 })).body)).toBe("hello");
  expect(tunnels).toEqual(["api.test:443", `api.test:${port}`, "api.test:443"]);
  expect(requests.map(({ headers }) => [headers["x-key"], headers["proxy-authorization"]])).toEqual(
    [undefined, SECRET, undefined].map((key) => [key, undefined]),
  );
});

test("a name that does not resolve here is judged by name alone; one that does, by every address", async () => {
  const { port } = await tcpServer((socket) => socket.end("greeting"));
  const proxy = await companyProxy(port, {
    names: { "inner.test": ["127.0.0.1", "127.0.0.2"] },
    decide: ({ address }) => (address === "127.0.0.2" ? deny("private") : ALLOW),
  });
  await rawClient(proxy.port, connectRequest("outside.invalid", port)).sees("greeting");
  expect(proxy.events).toEqual([{ host: "outside.invalid", port }, "lookup outside.invalid", "lookup corp.test"]);
  await rawClient(proxy.port, connectRequest("inner.test", port)).sees("403 private");
  await rawClient(proxy.port, connectRequest("direct.test", port)).sees("greeting");
  expect(proxy.tunnels).toEqual([`outside.invalid:${port}`]);
});

test("the client never sees the login", async () => {
  const { port } = await webServer();
  const url = `http://api.test:${port}/a`;
  const right = await companyProxy(port);
  expect((await right.curl(url)).stdout).toBe(`${url} Basic hidden`);
  expect(String((await right.proxy.fetch(url, { maxBytes: 99 })).body)).toBe(`${url} Basic hidden`);

  const wrong = await companyProxy(port, { login: "me:wrong" });
  for (const answer of [
    (await wrong.curl("-i", url)).stdout,
    await rawClient(wrong.port, connectRequest("api.test", port)).closed,
  ]) {
    expect(answer).toMatch(/^HTTP\/1.1 502 .*upstream proxy.*407/);
    expect(answer).not.toContain("Basic");
  }
});

test("reads the environment as curl does", () => {
  const upstream = upstreamFromEnvironment({
    https_proxy: "corp.test:3128",
    HTTPS_PROXY: "http://ignored.test",
    NO_PROXY: " .a.test,B.test, *.c.test d.test:444,192.0.2.0/24,[2001:db8::1],2001:db8:1::/48",
  });
  const direct = [
    "a.test",
    "x.a.test",
    "x.b.test",
    "x.c.test",
    "192.0.2.9",
    "2001:db8::1",
    "2001:db8:1::5",
    "localhost",
    "127.0.0.2",
  ];
  const proxied = ["xa.test", "d.test", "192.0.3.9", "2001:db8::2"];
  expect([...direct, ...proxied].filter((host) => upstream({ host, port: 443 }, "tunnel"))).toEqual(proxied);
  expect(upstream({ host: "e.test", port: 443 }, "tunnel")).toEqual({ host: "corp.test", port: 3128, secure: false });
  expect(upstream({ host: "d.test", port: 444 }, "tunnel")).toBeUndefined();
  expect(upstream({ host: "e.test", port: 80 }, "plain")).toBeUndefined();
  expect(upstreamFromEnvironment({ HTTPS_PROXY: "" })).toBeUndefined();
  expect(() => upstreamFromEnvironment({ HTTPS_PROXY: "socks5://me:pw@corp.test" })).toThrow(
    /^HTTPS_PROXY is not an http:\/\/ or https:\/\/ URL$/,
  );
});
