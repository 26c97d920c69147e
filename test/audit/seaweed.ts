import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { AwsClient } from "aws4fetch";
import { expect, vi } from "vitest";

const WEED = fileURLToPath(new URL("../../.tools/bin/weed", import.meta.url));
const PORTS = ["master", "volume", "filer", "s3"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** A real S3 server on loopback that checks signatures, with a bucket `audit`. It holds uploads for its first 15 s. */
export async function startSeaweed() {
  const dir = mkdtempSync(join(tmpdir(), "gv-weed-"));
  const [accessKey, secretKey] = ["test-access-key", "test-secret-key"];
  const identities = [{ name: "test", credentials: [{ accessKey, secretKey }], actions: ["Admin"] }];
  writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities }));
  const ports = await freePorts(PORTS.length);
  const flags = [
    ...PORTS.map((name, index) => `-${name}=${ports[index]}`),
    ...["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none", `-dir=${dir}`],
    ...["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"],
    ...["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"],
  ];
  const child = spawn(WEED, ["server", ...flags], { cwd: dir, stdio: "ignore" });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const endpoint = `http://127.0.0.1:${ports[PORTS.indexOf("s3.port")]}`;
  const client = new AwsClient({ accessKeyId: accessKey, secretAccessKey: secretKey, service: "s3", retries: 0 });
  const request = (path, init) => client.fetch(`${endpoint}/audit${path}`, init);

  async function stop() {
    child.kill("SIGKILL");
    await exited;
    rmSync(dir, { recursive: true, force: true });
    // The server puts a socket in /tmp for each gRPC port, whatever its folder.
    for (const [index, name] of PORTS.entries()) {
      rmSync(`/tmp/seaweedfs-${name.split(".")[0]}-grpc-${ports[index]}.sock`, { force: true });
    }
  }

  async function takesWrites() {
    await request("", { method: "PUT" });
    expect((await request("/ready", { method: "PUT", body: "ready" })).status).toBe(200);
  }

  await vi.waitFor(takesWrites, { timeout: 100_000, interval: 200 }).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    request,
    stop,
    env: { AWS_ENDPOINT_URL: endpoint, AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey },
  };
}
