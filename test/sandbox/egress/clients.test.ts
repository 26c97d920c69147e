// Real programs, configured by `proxyEnvironment` alone.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { systemRoots } from "../../../src/sandbox/egress/proxy.js";
import { tempFolder, writeFiles } from "../../support/folders.js";
import { gitBackend } from "../../support/git-server.js";
import { ALLOW, authority, bound, deny, PLACEHOLDER, publicCa, SECRET, startProxy, webServer } from "./support.js";

const blockOne = ({ host }) => (host === "blocked.test" ? deny("blocked.test is not on the list") : ALLOW);

describe.each([
  ["in a tunnel", {}, PLACEHOLDER],
  ["with a credential", bound("api.test"), SECRET],
])("%s", (_, options, token) => {
  test("curl speaks http, https and socks5h", async () => {
    const [plain, secure] = [await webServer(), await webServer(undefined, "api.test")];
    const { curl, port } = await startProxy({ ...options, decide: blockOne });
    const urls = [`http://api.test:${plain.port}`, `https://api.test:${secure.port}`];
    expect((await curl(...urls, "http://blocked.test")).stdout).toBe("hellohelloblocked.test is not on the list\n");
    expect((await curl("-x", `socks5h://127.0.0.1:${port}`, ...urls)).stdout).toBe("hellohello");
  });

  test("git clones and pushes", async () => {
    let mayPush = true;
    const decide = ({ path }) => (path?.endsWith("/git-receive-pack") && !mayPush ? deny("no pushing") : ALLOW);
    const { run, folder } = await startProxy({ ...options, decide });
    const git = (...args) =>
      run("git", ["-c", "user.name=t", "-c", "user.email=t@a.test", ...args], { GIT_CONFIG_NOSYSTEM: "1" });
    const { port } = await webServer(gitBackend(folder, token), "api.test");
    const url = `https://git:${PLACEHOLDER}@api.test:${port}/repo.git`;
    await git("init", "--bare", "-b", "main", "repo.git");
    expect((await git("clone", url, "one")).code).toBe(0);

    // Past 1 MB, git sends its pack in chunks.
    const data = Buffer.concat(Array.from({ length: 40 }, () => crypto.getRandomValues(new Uint8Array(65536))));
    writeFiles(folder, { "one/data": data });
    await git("-C", "one", "add", ".");
    await git("-C", "one", "commit", "-m", "data");
    expect((await git("-C", "one", "push", "origin", "HEAD:main")).code).toBe(0);
    mayPush = false;
    expect((await git("clone", url, "two")).code).toBe(0);
    expect(readFileSync(join(folder, "two/data")).equals(data)).toBe(true);
    expect((await git("-C", "one", "push", "origin", "HEAD:other")).code).toBe(token === SECRET ? 1 : 0);
  });

  test("npm installs", async () => {
    const { run, folder } = await startProxy(options);
    const { port, requests } = await webServer(({ url, headers }, response) => {
      const dist = { tarball: `https://${headers.host}/tiny.tgz` };
      const listing = {
        name: "tiny",
        "dist-tags": { latest: "1.0.0" },
        versions: { "1.0.0": { name: "tiny", version: "1.0.0", dist } },
      };
      response.end(url === "/tiny.tgz" ? readFileSync(join(folder, "tiny.tgz")) : JSON.stringify(listing));
    }, "api.test");
    writeFiles(folder, {
      "package/package.json": '{"name":"tiny","version":"1.0.0"}',
      "app/package.json": "{}",
      ".npmrc": `registry=https://api.test:${port}/\n//api.test:${port}/:_authToken=${PLACEHOLDER}\nupdate-notifier=false`,
    });
    await run("tar", ["czf", "tiny.tgz", "package"]);
    const result = await run("npm", ["install", "--no-audit", "--globalconfig", join(folder, "none"), "tiny"], {
      cwd: join(folder, "app"),
    });
    expect(result).toMatchObject({ code: 0 });
    expect(readFileSync(join(folder, "app/node_modules/tiny/package.json"), "utf8")).toContain("1.0.0");
    expect(requests.at(-1)).toMatchObject({ url: "/tiny.tgz", headers: { authorization: `Bearer ${token}` } });
  });

  test("pip reads an index, and Python's strict checks pass", async () => {
    const { run } = await startProxy(options);
    const page = '<!DOCTYPE html><a href="/tiny-1.0-py3-none-any.whl">tiny</a>';
    const { port } = await webServer(
      (_, response) => response.setHeader("Content-Type", "text/html").end(page),
      "api.test",
    );
    const url = `https://api.test:${port}/`;
    const pip = ["-m", "pip", "--disable-pip-version-check", "index", "versions", "-i", url, "tiny"];
    expect((await run("python3", pip, { PIP_CONFIG_FILE: "/dev/null" })).stdout).toContain("tiny (1.0)");
    const script = `import ssl, urllib.request
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen("${url}", context=context).status)`;
    expect(await run("python3", ["-c", script])).toEqual({ code: 0, stdout: "200\n", stderr: "" });
  });

  test("Node fetches, also in a worker, and reaches its own loopback directly", async () => {
    const secure = await webServer(
      ({ headers }, response) => response.end(String(headers["x-key"] === token)),
      "api.test",
    );
    const plain = await webServer((request, response) => request.pipe(response));
    const { run, events } = await startProxy({ ...options, decide: blockOne });
    const script = `
      require("node:dns").lookup = () => { throw new Error("went around the proxy"); };
      const show = (...args) => fetch(...args).then((answer) => answer.text(), (error) => error.cause.message).then(console.log);
      show("https://api.test:${secure.port}/", { headers: { "x-key": "${PLACEHOLDER}" } })
        .then(() => show(new Request("http://api.test:${plain.port}/", { method: "POST", body: "posted" })))
        .then(() => show("http://127.0.0.1:${plain.port}/", { method: "POST", body: "local" }))
        .then(() => show("https://blocked.test/"));`;
    const stdout = "true\nposted\nlocal\nThe proxy answered 403: blocked.test is not on the list\n";
    const inWorker = `new (require("node:worker_threads").Worker)(${JSON.stringify(script)}, { eval: true, env: { ...process.env } })`;
    for (const each of [script, inWorker])
      expect(await run(process.execPath, ["-e", each])).toEqual({ code: 0, stdout, stderr: "" });
    expect(events.filter((each) => each.host === "127.0.0.1")).toEqual([]);
  });
});

test("neither the preload nor a new proxy loads TLS, HTTP or certificate code", async () => {
  const { run, folder } = await startProxy();
  const entry = fileURLToPath(new URL("../../../src/sandbox/egress/proxy.ts", import.meta.url));
  const shape = { bundle: true, splitting: true, format: "esm", platform: "node", packages: "external" };
  await build({ ...shape, entryPoints: [entry], outdir: folder, outExtension: { ".js": ".mjs" } });
  // The certificate library cannot be resolved from this folder, so loading it would fail.
  writeFiles(folder, {
    "main.mjs": `import { createProxy } from "./proxy.mjs";
      createProxy({});
      console.log(process.moduleLoadList.filter((name) => /^NativeModule (tls|https?|zlib|.*undici)$/.test(name)));`,
  });
  expect(await run(process.execPath, ["main.mjs"])).toEqual({ code: 0, stdout: "[]\n", stderr: "" });
});

test("the system's roots hold certificates and nothing else", async () => {
  const { key } = await authority.issue("api.test");
  const folder = tempFolder({ "system.pem": key + publicCa.certificate, "extra.pem": authority.certificate });
  const env = { SSL_CERT_FILE: join(folder, "system.pem"), NODE_EXTRA_CA_CERTS: join(folder, "extra.pem") };
  expect(await systemRoots(env)).toBe(publicCa.certificate + authority.certificate);
});
