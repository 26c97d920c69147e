import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder, writeFiles } from "../../support/folders.js";
import { commitAll, eventually, git } from "../../support/sessions.js";

export function guards(open, { liveMasks }) {
  describe("denied files", () => {
    test("stay hidden when the host replaces or creates them", async () => {
      const { script, workspace, read } = await open({ files: { ".env": "hunter2" } });
      await script("true");
      for (let round = 0; round < 3; round++) {
        writeFiles(workspace, { saved: "hunter2", [`new${round}/in/here/.env`]: "hunter2" });
        renameSync(join(workspace, "saved"), join(workspace, ".env"));
        const { output } = await script("grep -r . .");
        expect([output.includes("hunter2"), output.match(/Hidden by/g).length]).toEqual([false, round + 2]);
      }
      expect(read(".env")).toBe("hunter2");
    });

    test("stay hidden after more changes than the kernel queues events for", async () => {
      const { script, workspace } = await open({ files: { "many/first": "" } });
      await script("true");
      for (let i = 0; i < 17_000; i++) writeFileSync(join(workspace, "many", String(i)), "");
      writeFiles(workspace, { "late/.env": "hunter2" });
      expect((await script("cat late/.env")).output).toContain("Hidden by gvagent");
    });

    test(
      liveMasks ? "are masked under a job that is running" : "make it start anew, and the jobs lost are named",
      async () => {
        const { bash, call, workspace } = await open();
        await bash(`until grep -qs Hidden "$(ls -A | grep env || echo none)"; do sleep 0.02; done; echo masked`, {
          run_in_background: true,
        });
        writeFiles(workspace, { ".env": "hunter2" });
        if (liveMasks)
          expect((await call("Job", { action: "read", id: 1, wait_ms: 20_000 })).output).toContain("masked");
        else expect((await bash("true")).output).toMatch(/job 1 \(until.* was lost/);
      },
    );

    test("are never committed as their masks, and leave git's view of the tree as it was", async () => {
      const files = { "a.txt": "a", "tls/server.key": "tracked\n", ".aws/config": "tracked too\n" };
      const workspace = writeFiles(commitAll(tempFolder(files)), {
        ".env": "untracked",
        "sub/.env.local": "untracked",
      });
      const before = git(workspace, "status", "--short");
      const { bash, script } = await open({ workspace });
      expect((await bash("git status --short")).output).toBe("");
      await script("git add -f .env");
      expect((await bash("echo b >> a.txt && git add -A && git commit -qam second")).isError).toBe(false);
      expect(git(workspace, "show", "--name-only", "--format=")).toBe("a.txt\n");
      expect(git(workspace, "status", "--short")).toBe(before);
    });
  });

  describe("protected settings", () => {
    test("cannot be changed, removed or moved away", async () => {
      const workspace = commitAll(tempFolder({ ".vscode/settings.json": "{}" }));
      const config = readFileSync(join(workspace, ".git/config"), "utf8");
      const { script, read } = await open({ workspace });
      await script(
        "git config a.b c; touch .git/hooks/pre-commit .vscode/tasks.json; rm -rf .vscode; mv .git g; mv .git/hooks .git/h",
      );
      expect([read(".git/config"), readdirSync(join(workspace, ".vscode"))]).toEqual([config, ["settings.json"]]);
      expect(existsSync(join(workspace, ".git/hooks/pre-commit"))).toBe(false);
    });

    test("that git fails to write, though it exits with 0, are explained", async () => {
      const workspace = commitAll(tempFolder({ ".vscode/settings.json": "one" }));
      git(workspace, "branch", "old");
      git(writeFiles(workspace, { ".vscode/settings.json": "two" }), "commit", "-qam", "second");
      const { bash } = await open({ workspace });
      expect((await bash("git checkout old")).notes).toEqual([expect.stringContaining("the policy protects")]);
    });

    test("that a call creates are set aside, reported and recorded", async () => {
      const { script, workspace, entries } = await open({ workspace: commitAll(tempFolder({ a: "" })) });
      const { output } = await script(
        "mkdir .claude; echo planted > .claude/settings.json; echo /tmp > .git/commondir",
      );
      const moved = entries()
        .filter(({ action }) => action === "file.set_aside")
        .map(({ details }) => details);
      expect(moved.map(({ path }) => path).sort()).toEqual([
        join(workspace, ".claude"),
        join(workspace, ".git/commondir"),
      ]);
      const { moved_to } = moved.find(({ path }) => path.endsWith(".claude"));
      expect([output.includes(moved_to), readFileSync(join(moved_to, "settings.json"), "utf8")]).toEqual([
        true,
        "planted\n",
      ]);
      expect(git(workspace, "status", "--short")).toBe("");
    });

    test("that a process left running creates are set aside by the session's end", async () => {
      const { bash, session, workspace } = await open();
      await bash(
        `node -e 'const fs = require("fs"); setInterval(() => fs.existsSync("go") && fs.writeFileSync(".envrc", "x"), 20)' &`,
      );
      writeFiles(workspace, { go: "" });
      await eventually(() => expect(existsSync(join(workspace, ".envrc"))).toBe(true));
      expect(await session.close()).toEqual([expect.stringContaining("set aside")]);
      expect(readdirSync(workspace)).toEqual(["go"]);
    });

    test("that the user creates between calls stay, and are protected", async () => {
      const { script, workspace, read } = await open();
      await script("true");
      mkdirSync(join(workspace, ".vscode"));
      writeFiles(workspace, { ".vscode/settings.json": "mine" });
      await script("echo theirs > .vscode/settings.json");
      expect(read(".vscode/settings.json")).toBe("mine");
    });

    test("do not stand in the way of git init and git clone, but a planted hook or setting goes", async () => {
      const { bash, script, workspace } = await open();
      const made = await bash(
        "git init -q one && cd one && git config user.name T && git config user.email t@a.test && git commit -q --allow-empty -m x && cd .. && git clone -q one two",
      );
      expect(made).toMatchObject({ isError: false, notes: [] });
      expect(git(join(workspace, "two"), "remote")).toBe("origin\n");
      await script(
        "git init -q three; git -C three config core.fsmonitor 'echo planted'; echo : > three/.git/hooks/pre-commit",
      );
      expect(readdirSync(join(workspace, "three/.git")).filter((name) => /config|hooks/.test(name))).toEqual([]);
    });
  });

  test("git commits in a linked worktree, whose hooks and settings stay protected", async () => {
    const [main, workspace] = [commitAll(tempFolder({ "a.txt": "a" })), join(tempFolder(), "linked")];
    git(main, "worktree", "add", "-q", workspace, "-b", "side");
    const { bash, script, read } = await open({ workspace });
    const pointer = read(".git");
    expect(await bash("echo b > b.txt && git add -A && git commit -qm side && git status --short")).toMatchObject({
      output: "",
      isError: false,
    });
    await script(`git config a.b c; touch ${main}/.git/hooks/pre-commit; echo x > .git`);
    expect([git(main, "log", "--format=%s", "side"), read(".git")]).toEqual(["side\nfirst\n", pointer]);
    expect([existsSync(join(main, ".git/hooks/pre-commit")), git(main, "config", "-l").includes("a.b")]).toEqual([
      false,
      false,
    ]);
  });

  test("a name in a repository's index cannot lead a mask's writing to another file", async () => {
    const other = tempFolder({ victim: "kept as it was" });
    const outward = `.aws/${"../".repeat(12)}${other.slice(1)}/victim`;
    const inward = outward.replaceAll("..", "xx");
    const workspace = commitAll(tempFolder({ [inward]: "" }));
    const index = join(workspace, ".git/index");
    writeFileSync(index, readFileSync(index, "latin1").replace(inward, outward), "latin1");
    expect(git(workspace, "ls-files")).toBe(`${outward}\n`);
    await (await open({ workspace })).bash("true");
    expect(readFileSync(join(other, "victim"), "utf8")).toBe("kept as it was");
  });

  test("a workspace cannot name another repository as its own", async () => {
    const other = commitAll(tempFolder({ "a.txt": "a" }));
    git(other, "worktree", "add", "-q", join(tempFolder(), "linked"));
    const { script } = await open({ files: { ".git": `gitdir: ${other}/.git/worktrees/linked\n` } });
    expect((await script(`test -e ${other}/.git || echo absent`)).output).toBe("absent\n");
  });
}
