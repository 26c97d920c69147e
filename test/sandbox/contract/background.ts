import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../../support/sessions.js";

const SERVER = `node -e 'require("http").createServer((q, r) => { console.log("asked", q.url); r.end("served"); }).listen(38517, "localhost", () => console.log("up"))'`;

export function background(open) {
  describe("jobs", () => {
    test("a dev server is reached from the next call and from the host, and is listed, read and stopped", async () => {
      const { bash, call, entries } = await open({ guardrails: { network: { publish: [38517] } } });
      expect((await bash(SERVER, { run_in_background: true })).output).toContain("job 1");
      await eventually(async () => expect((await bash("curl -s localhost:38517/in")).output).toBe("served"));
      const [address] = /127\.0\.0\.1:\d+/.exec((await call("Publish", { port: 38517 })).output);
      expect(await (await fetch(`http://${address}/out`)).text()).toBe("served");
      expect((await call("Publish", { port: 38518 })).status).toBe("refused");

      expect((await call("Job", { action: "list" })).output).toMatch(/^1\trunning\tnode -e/);
      expect((await call("Job", { action: "read", id: 1, wait_ms: 200 })).output).toBe(
        "up\nasked /in\nasked /out\n[gvagent: job 1: running]",
      );
      expect((await call("Job", { action: "stop", id: 1 })).output).toBe("[gvagent: job 1: stopped]");
      expect((await bash("curl -s localhost:38517")).exitCode).toBe(7);
      expect(entries().filter(({ action }) => action === "job.end")).toHaveLength(1);
    });

    test("an unread flood is bounded, and its end and exit code are kept", async () => {
      const { bash, call } = await open();
      await bash("seq 2000000; exit 3", { run_in_background: true });
      const { output } = await call("Job", { action: "read", id: 1, wait_ms: 30_000 });
      expect(output).toMatch(/^\[gvagent: \d+ earlier bytes left out\].*2000000\n\[gvagent: job 1: exited with 3\]$/s);
    });
  });

  describe("a terminal", () => {
    async function openTerminal(options) {
      const opened = await open(options);
      expect((await opened.call("Terminal", { action: "start", cols: 100, rows: 30 })).output).toContain(
        "Started terminal 1",
      );
      let screen = "";
      async function act(input) {
        const result = await opened.call("Terminal", { id: 1, ...input });
        screen += result.output;
        return result;
      }
      const send = (text, wait_ms = 20_000) => act({ action: "send", text, wait_ms });
      const until = (text) => eventually(() => act({ action: "read" }).then(() => expect(screen).toContain(text)));
      return { ...opened, send, until };
    }

    test("is a real one, can be resized, and keeps variables and the folder", async () => {
      const { send, call, workspace } = await openTerminal({ files: { "sub/a": "" } });
      expect((await send("cd sub; a=1; export b=2; test -t 0 && stty size\n")).output).toContain("\n30 100\n");
      await call("Terminal", { action: "resize", id: 1, cols: 50, rows: 20 });
      expect((await send("stty size; echo $a $PWD; env | grep '^[ab]='\r")).output).toContain(
        `\n20 50\n1 ${workspace}/sub\nb=2\n`,
      );
      expect((await send("exit\n")).output).toContain("terminal 1: stopped");
    });

    test("holds what is typed until it is a whole command, which is decided and recorded like any other", async () => {
      const { send, entries } = await openTerminal({ files: { ".env": "hunter2" } });
      for (const piece of ["if true; then c", "at .e", "nv\n"])
        expect((await send(piece)).output).toContain("holds what was typed");
      expect((await send("fi\n")).decision).toMatchObject({ effect: "deny", reasons: [{ rule: "filesystem.deny" }] });
      expect(entries().at(-1).details.input).toMatchObject({
        tool: "Bash",
        request: { command: "if true; then cat .env\nfi", terminal: 1 },
      });
      expect((await send("echo $((6 * 7))\n")).output).toContain("\n42\n");
      expect((await send("cat .x\x7fenv\n")).status).toBe("refused");
    });

    test("passes input to a program as unknown, and Ctrl-C interrupts it", async () => {
      const { send, until } = await openTerminal();
      await send("tr a-z A-Z\n", 300);
      const typed = await send("quiet\n", 0);
      expect(typed.decision.facts.unknown).toMatchObject([{ kind: "code" }]);
      await until("QUIET");
      expect((await send("\x03")).output).toMatch(/exit code 130.*ready/s);
    });

    test("never runs what was typed ahead, and judges what is typed to a shell inside it", async () => {
      const { send, until, workspace } = await openTerminal({
        onAsk: () => true,
        guardrails: { commands: { deny: ["touch:*"] } },
      });
      await send("sleep 1\n", 200);
      await send("touch ahead\n");
      await send("bash --norc\n", 500);
      expect((await send("touch inner\n")).decision.effect).toBe("deny");
      await send("echo $((6 * 7))\n", 0);
      await until("42");
      expect(["ahead", "inner"].filter((name) => existsSync(join(workspace, name)))).toEqual([]);
    });
  });
}
