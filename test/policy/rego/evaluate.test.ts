import { expect, test } from "vitest";
import { load, NOTHING } from "./support.js";

test("gives the four sets, sorted", async () => {
  const { evaluate } = await load(`
    import data.gvagent.lib
    deny contains {"rule": name, "message": sprintf("%q in %v", [c.program, {2, 1}]), "command": i} if {
      some i, c in input.commands
      some name in ["b", "a"]
    }
    ask contains {"rule": "ask", "message": "admin"} if lib.has_role("admin")
    label contains name if some name in ["z", "y"]`);
  expect(evaluate({ commands: [{ program: "ls" }], principal: { roles: ["admin"] } })).toEqual({
    ...NOTHING,
    deny: ["a", "b"].map((rule) => ({ rule, message: '"ls" in {1, 2}', command: 0 })),
    ask: [{ rule: "ask", message: "admin" }],
    label: ["y", "z"],
  });
});
