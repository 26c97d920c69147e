/**
 * CommonJS for `node --require`, which sends the built-in `fetch` through the proxy. It loads nothing before the first
 * call. Node exports no proxy agent, so it builds one from the class of the default dispatcher, which undici keeps
 * under a registered symbol. A program that installs another kind of dispatcher keeps it.
 */
export const NODE_PRELOAD = String.raw`"use strict";
const nativeFetch = globalThis.fetch;
const proxyUrl = process.env.https_proxy || process.env.HTTPS_PROXY;

function tunnel({ hostname, port }, done) {
  const host = hostname.replace(/^\[|\]$/g, "");
  const path = (host.includes(":") ? "[" + host + "]" : host) + ":" + (port || 443);
  require("node:http")
    .request(proxyUrl, { method: "CONNECT", path, headers: { host: path }, agent: false })
    .on("error", done)
    .on("connect", ({ statusCode, statusMessage }, socket) => {
      if (statusCode !== 200) {
        socket.destroy();
        return done(new Error("The proxy answered " + statusCode + ": " + statusMessage));
      }
      const servername = require("node:net").isIP(host) ? undefined : host;
      const secured = require("node:tls").connect({ socket, host, servername, ALPNProtocols: ["http/1.1"] });
      secured.once("error", done).once("secureConnect", () => done(null, secured.off("error", done)));
    })
    .end();
}

function install() {
  new Headers(); // Loads undici, which sets the default dispatcher.
  const agent = globalThis[Symbol.for("undici.globalDispatcher.2")] ?? globalThis[Symbol.for("undici.globalDispatcher.1")];
  if (agent?.constructor.name !== "Agent") return;
  const direct = agent.dispatch.bind(agent);
  const tunnels = new agent.constructor({ connect: tunnel });
  agent.dispatch = (options, handler) => {
    const { protocol, hostname, origin } = new URL(options.origin);
    if (/^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname)) return direct(options, handler);
    if (protocol === "https:") return tunnels.dispatch(options, handler);
    return direct({ ...options, origin: new URL(proxyUrl).origin, path: origin + options.path }, handler);
  };
}

if (nativeFetch && proxyUrl) {
  let installed = false;
  globalThis.fetch = function fetch(input, init = undefined) {
    if (!installed) install();
    installed = true;
    return nativeFetch(input, init);
  };
}
`;
