import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";

export function tools(open) {
  describe("file tools", () => {
    test("Write and Edit keep a file's mode, line ends, mark and other bytes, and leave nothing beside it", async () => {
      const latin = Buffer.from("caf\xe9 $& old\n", "latin1");
      const { call, read, workspace } = await open({ files: { "run.sh": "\ufeffa\r\nb\r\n", latin } });
      chmodSync(join(workspace, "run.sh"), 0o751);
      symlinkSync("run.sh", join(workspace, "link"));
      await call("Write", { file_path: "link", content: "one\ntwo\nthree\n" });
      await call("Edit", { file_path: "run.sh", old_string: "one\ntwo", new_string: "$&\né" });
      await call("Edit", { file_path: "latin", old_string: "old", new_string: "new" });
      await call("Write", { file_path: "new/deep/file", content: "" });
      expect([read("run.sh"), statSync(join(workspace, "run.sh")).mode & 0o777]).toEqual([
        "\ufeff$&\r\né\r\nthree\r\n",
        0o751,
      ]);
      expect(readFileSync(join(workspace, "latin"), "latin1")).toBe("caf\xe9 $& new\n");
      expect(readdirSync(workspace, { recursive: true }).sort()).toEqual([
        "latin",
        "link",
        "new",
        "new/deep",
        "new/deep/file",
        "run.sh",
      ]);
    });

    test("edits of one file at the same time are all kept", async () => {
      const { call, read } = await open({ files: { f: "a b c d e f" } });
      await Promise.all(
        [..."abcdef"].map((letter) =>
          call("Edit", { file_path: "f", old_string: letter, new_string: letter.toUpperCase() }),
        ),
      );
      expect(read("f")).toBe("A B C D E F");
    });

    test("a failure names the operation, the path and the cause", async () => {
      const { call, bash, workspace } = await open({ files: { twice: "x x", "dir/a": "", binary: "a\0b" } });
      await bash("mkfifo pipe");
      const edit = (old_string) => call("Edit", { file_path: "twice", old_string, new_string: "" });
      const results = await Promise.all([
        ...["none", "dir", "pipe", "binary"].map((file_path) => call("Read", { file_path })),
        edit("x"),
        edit("y"),
      ]);
      expect(
        results.map(({ isError, notes }) => isError && notes[0].replace(`${workspace}/`, "").split(";")[0]),
      ).toEqual([
        "cannot read none: no such file or directory",
        "cannot read dir: it is a folder",
        "cannot read pipe: it is not a regular file",
        "cannot read binary: it is not UTF-8 text (3 bytes)",
        "cannot edit twice: old_string is in it 2 times",
        "cannot edit twice: old_string is not in it",
      ]);
    });

    test("Read gives a long file in pages that add up to it", async () => {
      const text = Array.from({ length: 60_000 }, (_, i) => `line é ${i + 1}\n`).join("");
      const { call } = await open({ files: { long: text } });
      expect((await call("Read", { file_path: "long", offset: 50_000, limit: 2 })).output).toBe(
        "line é 50000\nline é 50001\n",
      );
      let [whole, offset] = ["", 1];
      while (offset) {
        const { output } = await call("Read", { file_path: "long", offset });
        whole += output.replace(/\[gvagent.*$/, "");
        offset = Number(/offset (\d+)/.exec(output)?.[1]);
      }
      expect(whole === text).toBe(true);
    });

    test("a link that analysis cannot see does not lead a tool to another file", async () => {
      const { call, script, read } = await open({ files: { "a.txt": "hunter2" } });
      await script("ln -s $PWD/a.txt /tmp/file; ln -s $PWD /tmp/folder");
      const results = [
        await call("Read", { file_path: "/tmp/file" }),
        await call("Write", { file_path: "/tmp/folder/a.txt", content: "x" }),
      ];
      expect(results.map(({ output }) => output)).toEqual([
        expect.stringContaining("it leads to"),
        expect.stringContaining("it leads to"),
      ]);
      expect(read("a.txt")).toBe("hunter2");
    });

    test("Glob and Grep find files, and reveal nothing of a denied one", async () => {
      const files = {
        "a.ts": "needle one\n",
        "src/b c.ts": "x\nneedle 'two'\n",
        ".env": "needle=hunter2\n",
        "k/id_rsa": "needle",
      };
      const { call, workspace } = await open({ files });
      const out = async (tool, input) => (await call(tool, input)).output;
      expect([await out("Glob", { pattern: "**/*" }), await out("Glob", { pattern: "*.ts" })]).toEqual([
        "a.ts\nsrc/b c.ts\n",
        "a.ts\n",
      ]);
      expect(await out("Glob", { pattern: `${workspace}/src/*.{ts,js}` })).toBe("src/b c.ts\n");
      expect(await out("Grep", { pattern: "needle|Hidden" })).toBe("a.ts:1:needle one\nsrc/b c.ts:2:needle 'two'\n");
      expect(await out("Grep", { pattern: "'TWO'", path: "src/b c.ts", "-i": true, "-B": 1 })).toBe(
        "src/b c.ts-1-x\nsrc/b c.ts:2:needle 'two'\n",
      );
      expect(await out("Grep", { pattern: "needle", output_mode: "count", glob: "a.*" })).toBe("a.ts:1\n");
      expect([
        await out("Grep", { pattern: "hunter2", output_mode: "files_with_matches" }),
        await out("Glob", { pattern: "*.none" }),
      ]).toEqual(["No matches", "No matches"]);
      expect([
        (await call("Grep", { pattern: ".", path: ".env" })).status,
        (await call("Grep", { pattern: "(" })).isError,
      ]).toEqual(["refused", true]);
    });
  });
}
