// Serves `/N` as N mebibytes, on loopback. It has a process to itself, so that it takes no time from the proxy's thread.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { pipeline, Readable } from "node:stream";

const BLOCK = randomBytes(2 ** 20);

function serve(request, response) {
  const blocks = Number(request.url.slice(1));
  response.writeHead(200, { "content-length": blocks * BLOCK.length });
  pipeline(Readable.from(Array(blocks).fill(BLOCK)), response, () => {});
}

export default async function fileServer(certificate) {
  const servers = { http: http.createServer(serve), https: https.createServer(certificate, serve) };
  for (const server of Object.values(servers)) await once(server.listen(0, "127.0.0.1"), "listening");
  return { ports: () => ({ http: servers.http.address().port, https: servers.https.address().port }) };
}
