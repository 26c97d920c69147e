import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../support/folders.js";
import { gitBackend } from "../../support/git-server.js";
import { commitAll, git } from "../../support/sessions.js";
import { publicCa, SECRET, webServer } from "../egress/support.js";

export function network(open) {
  /** Every name is the test's own server. */
  function openWith(allow, { guardrails, ...options } = {}) {
    const lookups = [];
    const lookup = async (host) => lookups.push(host) && ["127.0.0.1"];
    const opened = open({
      network: { lookup, ca: publicCa.certificate },
      guardrails: { network: { allow }, ...guardrails },
      ...options,
    });
    return opened.then((session) => ({ ...session, lookups }));
  }

  describe("egress", () => {
    test("an allowed host is reached by curl and by Node's fetch, and each connection is recorded", async () => {
      const { port } = await webServer();
      const { bash, entries } = await openWith([`*.a.test:${port}`, "127.0.0.0/8:*"]);
      const url = `http://api.a.test:${port}/x`;
      expect(
        (await bash(`curl -s ${url}; node -e 'fetch("${url}").then((r) => r.text()).then(console.log)'`)).output,
      ).toBe("hellohello\n");
      const connections = entries().filter(({ action }) => action === "network.connection");
      expect(connections.at(-1)).toMatchObject({
        result: "success",
        resource_id: `api.a.test:${port}`,
        call_id: expect.any(String),
      });
    });

    test("a blocked host is named with its rule, and is never looked up", async () => {
      const { script, lookups } = await openWith([], { guardrails: { network: { deny: ["bad.test"] } } });
      const { notes } = await script("curl -s https://bad.test/; curl -s https://other.test/");
      expect(notes).toEqual([
        expect.stringMatching(/bad\.test:443.*network\.deny/),
        expect.stringMatching(/other\.test:443.*nobody to ask.*network\.unlisted/),
      ]);
      expect(lookups).toEqual([]);
    });

    test("an allowed name that leads to a local address needs a rule for the address", async () => {
      const { port, requests } = await webServer();
      const { bash } = await openWith(["a.test"]);
      expect((await bash(`curl -s http://a.test:${port}/`)).notes).toEqual([
        expect.stringContaining("network.private"),
      ]);
      expect(requests).toEqual([]);
    });

    test("an ask holds the connection, and one answer serves the call", async () => {
      const { port } = await webServer();
      const asked = [];
      const onAsk = ({ tool }) => asked.push(tool) && "once";
      const { bash, script } = await openWith(["127.0.0.1:*"], { onAsk });
      const twice = `curl -s http://a.test:${port}/ & curl -s http://a.test:${port}/; wait`;
      expect([(await script(twice)).output, (await bash(twice)).output]).toEqual(["hellohello", "hellohello"]);
      expect(asked).toEqual(["Connect", "Bash"]);
    });

    test("a port of the host's loopback that a rule names is reached without a proxy setting", async () => {
      const { port } = await webServer();
      const { bash } = await openWith([`localhost:${port}`]);
      expect((await bash(`curl -s http://localhost:${port}/`)).output).toBe("hello");
    });

    test("WebFetch takes the same path, and a redirect is judged", async () => {
      const { port } = await webServer((request, response) =>
        request.url === "/"
          ? response.end("page")
          : response.writeHead(302, { location: `http://b.test:${port}/` }).end(),
      );
      const { call, lookups } = await openWith([`a.test:${port}`, `127.0.0.1:${port}`]);
      expect((await call("WebFetch", { url: `http://a.test:${port}/` })).output).toBe("page");
      const away = await call("WebFetch", { url: `http://a.test:${port}/away` });
      expect([away.isError, away.output.includes(`b.test:${port}`), lookups.includes("b.test")]).toEqual([
        true,
        true,
        false,
      ]);
    });

    test("git and npm work with a credential that the sandbox never holds, and a push from a script asks", async () => {
      process.env.SERVICE_LOGIN = SECRET;
      onTestFinished(() => delete process.env.SERVICE_LOGIN);
      const served = tempFolder({ "package/package.json": '{"name":"tiny","version":"1.0.0"}' });
      git(served, "clone", "-q", "--bare", commitAll(tempFolder({ "a.txt": "cloned\n" })), "repo.git");
      const tarball = execFileSync("tar", ["cz", "package"], { cwd: served });
      const backend = gitBackend(served, SECRET);
      const { port } = await webServer((request, response) => {
        const versions = {
          "1.0.0": { name: "tiny", version: "1.0.0", dist: { tarball: `https://a.test:${port}/tiny.tgz` } },
        };
        if (request.url.startsWith("/repo.git")) return backend(request, response);
        response.end(
          request.url === "/tiny.tgz"
            ? tarball
            : JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions }),
        );
      }, "a.test");
      const guardrails = { credentials: [{ env: "SERVICE_LOGIN", hosts: ["a.test"] }] };
      const { bash, script, read, entries } = await openWith([`a.test:${port}`, `127.0.0.1:${port}`], {
        guardrails,
        files: { "package.json": "{}" },
      });

      expect((await bash("echo $SERVICE_LOGIN")).output).toMatch(/^gvagent-placeholder-/);
      expect(
        await bash(`npm install --no-audit --registry https://a.test:${port}/ tiny`, { timeout: 20000 }),
      ).toMatchObject({
        isError: false,
      });
      expect(await bash(`git clone -q "https://git:$SERVICE_LOGIN@a.test:${port}/repo.git"`)).toMatchObject({
        isError: false,
      });
      expect([read("repo/a.txt"), JSON.parse(read("node_modules/tiny/package.json")).name]).toEqual([
        "cloned\n",
        "tiny",
      ]);
      const pushed = await script("git -C repo push origin HEAD:other");
      expect(pushed.notes.at(-1)).toContain("network.require_confirmation");
      expect([git(join(served, "repo.git"), "branch"), JSON.stringify(entries()).includes(SECRET)]).toEqual([
        "* main\n",
        false,
      ]);
    });
  });
}
