import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Refusal } from "../../../src/sandbox/egress/proxy.js";
import { ALLOW, bound, deny, eventually, PLACEHOLDER, SECRET, startProxy, webServer } from "./support.js";

const maxBytes = 1000;
const redirectTo = (location) => webServer((_, response) => response.writeHead(302, { location }).end());

test("judges every redirect, and returns where they ended", async () => {
  const last = await webServer((_, response) => response.setHeader("Content-Type", "text/html").end("page"), "b.test");
  const url = `https://b.test:${last.port}/end?q=1`;
  const first = await redirectTo(url);
  const { proxy, events } = await startProxy();
  expect(await proxy.fetch(`http://a.test:${first.port}/start#top`, { maxBytes: 4 })).toEqual({
    status: 200,
    url,
    contentType: "text/html",
    body: Buffer.from("page"),
    truncated: false,
  });
  const steps = (host, port, path) => [
    { host, port, method: "GET", path },
    `lookup ${host}`,
    { host, port, method: "GET", path, address: "127.0.0.1" },
  ];
  expect(events).toEqual([...steps("a.test", first.port, "/start"), ...steps("b.test", last.port, "/end")]);
});

test("a refused redirect throws the verdict's message", async () => {
  const inner = await webServer();
  const { port } = await redirectTo(`http://127.0.0.1:${inner.port}/`);
  const { proxy } = await startProxy({
    decide: ({ host }) => (host === "a.test" ? ALLOW : deny("loopback needs a rule")),
  });
  const error = await proxy.fetch(`http://a.test:${port}/`, { maxBytes }).catch((thrown) => thrown);
  expect([error instanceof Refusal, error.message, inner.sockets.size]).toEqual([true, "loopback needs a rule", 0]);
});

test.each([
  ["/again", "redirects more than 10 times"],
  ["file:///nothing", "not an http:// or https:// URL"],
  ["http://me:pw@a.test/", "holds a login"],
])("a redirect to %s fails", async (location, message) => {
  const { port } = await redirectTo(location);
  await expect((await startProxy()).proxy.fetch(`http://a.test:${port}/`, { maxBytes })).rejects.toThrow(message);
});

test("the cap applies to the decompressed size, and ends the download", async () => {
  const { port, sockets } = await webServer((_, response) =>
    response.setHeader("Content-Encoding", "gzip").write(gzipSync(Buffer.alloc(2 ** 24))),
  );
  const { body, truncated } = await (await startProxy()).proxy.fetch(`http://a.test:${port}/`, { maxBytes });
  expect([body, truncated]).toEqual([Buffer.alloc(maxBytes), true]);
  await eventually(() => expect([...sockets][0].destroyed).toBe(true));
});

test("a body that breaks off and a wrong certificate are errors", async () => {
  const short = await webServer((_, response) => response.write("part", () => response.destroy()));
  const wrong = await webServer(undefined, "other.test");
  const { proxy } = await startProxy();
  await expect(proxy.fetch(`http://a.test:${short.port}/`, { maxBytes })).rejects.toThrow(
    /Cannot read .*a.test.*aborted/,
  );
  await expect(proxy.fetch(`https://a.test:${wrong.port}/`, { maxBytes })).rejects.toThrow("TLS with a.test failed");
});

test("hides a secret that a bound host shows", async () => {
  const { port } = await webServer((_, response) => response.end(SECRET), "a.test");
  const { proxy } = await startProxy(bound("a.test"));
  expect(String((await proxy.fetch(`https://a.test:${port}/`, { maxBytes })).body)).toBe(PLACEHOLDER);
});

test("the signal ends a download, and close ends the wait for a decision", async () => {
  const stop = new AbortController();
  const { port, sockets } = await webServer((_, response) =>
    response.write("part", () => stop.abort(new Error("enough"))),
  );
  const { proxy } = await startProxy({ decide: ({ host }) => (host === "a.test" ? ALLOW : new Promise(() => {})) });
  await expect(proxy.fetch(`http://a.test:${port}/`, { maxBytes, signal: stop.signal })).rejects.toThrow("enough");
  await eventually(() => expect([...sockets][0].destroyed).toBe(true));
  const waiting = proxy.fetch(`http://ask.test:${port}/`, { maxBytes }).catch((error) => error.message);
  await proxy.close();
  expect(await waiting).toBe("The proxy is closed");
});
