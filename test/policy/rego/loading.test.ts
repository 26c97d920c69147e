import { expect, test, vi } from "vitest";
import { load } from "./support.js";

const loaded = vi.hoisted(() => []);
vi.mock("re2js", (original) => {
  loaded.push("re2js");
  return original();
});

test("a built-in's library loads only for rules that reach it", async () => {
  await load('import data.gvagent.lib\nlabel contains sprintf("%v", [1]) if lib.commands("git")');
  expect(loaded).toEqual([]);
  await load('import data.gvagent.lib\nlabel contains "a" if lib.path_matches("*", input.tool)');
  expect(loaded).toEqual(["re2js"]);
});
