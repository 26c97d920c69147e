import { expect, test } from "vitest";
import { analyze } from "./support.js";

test("a simple command gives its program, arguments and files, each with its place", () => {
  expect(analyze("cat notes.txt", { files: { "notes.txt": "" } })).toEqual({
    commands: [{ program: "cat", args: ["notes.txt"], options: {}, operands: ["/ws/notes.txt"], span: [0, 13] }],
    files: [{ path: "/ws/notes.txt", access: "read", command: 0, span: [4, 13] }],
    network: [],
    unknown: [],
  });
});
