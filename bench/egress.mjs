// A large download by curl in the sandbox, through the proxy, beside the same curl on the host.
import assert from "node:assert/strict";
import { bash, outputOf, policyFile, withSession } from "./support/gateway.mjs";
import { runProgram, stdoutOf, withProcess } from "./support/processes.mjs";
import { tempFolder } from "./support/project.mjs";
import { atLeast, row } from "./support/rows.mjs";
import { sideBySide } from "./support/timing.mjs";

const HOST = "files.test";
const MEBIBYTES = 1024;

async function selfSigned() {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"];
  const subject = ["-subj", `/CN=${HOST}`, "-addext", `subjectAltName=DNS:${HOST}`];
  const pem = stdoutOf(await runProgram(["openssl", "req", "-x509", ...key, ...subject]));
  const at = pem.indexOf("-----BEGIN CERTIFICATE");
  return { key: pem.slice(0, at), cert: pem.slice(at) };
}

async function lookup(host) {
  assert.equal(host, HOST);
  return ["127.0.0.1"];
}

/** By curl's own clock, which includes the connection and so the proxy's decisions. */
function rateOf(output) {
  const [status, bytes, seconds] = output.split(" ").map(Number);
  assert.deepEqual({ status, bytes }, { status: 200, bytes: MEBIBYTES * 2 ** 20 });
  return bytes / 1e6 / seconds;
}

async function download(session, scheme, port, rounds) {
  const summary = "'%{http_code} %{size_download} %{time_total}'";
  const curl = `curl -q -sS --cacert ca.crt -o /dev/null -w ${summary} ${scheme}://${HOST}:${port}/${MEBIBYTES}`;
  const direct = ["bash", "-c", `${curl} --resolve ${HOST}:${port}:127.0.0.1`];
  const rates = await sideBySide(rounds, [
    async () => rateOf(outputOf(await session.call(bash(curl)))),
    async () => rateOf(stdoutOf(await runProgram(direct, { cwd: session.workspace }))),
  ]);
  return row(
    `Download 1 GiB over ${scheme.toUpperCase()} in the sandbox`,
    "curl on the host",
    rates,
    "MB/s",
    atLeast(0.5),
  );
}

export default async function egress({ quick }) {
  const certificate = await selfSigned();
  return withProcess("file-server.mjs", certificate, async (server) => {
    const ports = await server("ports");
    const allow = Object.values(ports).flatMap((port) => [`${HOST}:${port}`, `127.0.0.1:${port}`]);
    const options = {
      workspace: tempFolder({ "ca.crt": certificate.cert }),
      policy: policyFile({ extends: "default", network: { allow } }),
      network: { lookup, ca: certificate.cert },
    };
    return withSession(options, async (session) => {
      const rows = [];
      for (const [scheme, port] of Object.entries(ports))
        rows.push(await download(session, scheme, port, quick ? 1 : 7));
      return rows;
    });
  });
}
