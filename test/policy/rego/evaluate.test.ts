import { describe, expect, test } from "vitest";
import { loadRules } from "../../../src/policy/rego/evaluate.js";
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

test("time.now_ns is the time of the call, to the nanosecond, and text that names it is left alone", async () => {
  const { evaluate } = await load(
    'label contains $"é😀 time.now_ns() {time.now_ns()} {time.now_ns() - time["now_ns"]() + 1}" # time.now_ns',
  );
  expect(evaluate({ time: "2027-01-04T12:00:00.123456789Z" }).label).toEqual([
    "é😀 time.now_ns() 1799064000123456789 1",
  ]);
});

test("any text passes through, and half a surrogate pair reads as U+FFFD", async () => {
  const { evaluate } = await load("label contains lower(input.tool)");
  expect(evaluate({ tool: 'A\ud800\0"\\ud800\n😀' }).label).toEqual(['a\ufffd\0"\\ud800\n😀']);
});

test("a large input is decided", async () => {
  const { evaluate } = await load(`
    label contains file.path if { some file in input.files; endswith(file.path, "/9999") }
    label contains "long" if regex.match("b$", input.request.command)`);
  const files = Array.from({ length: 10_000 }, (_, index) => ({ path: `/w/${index}`, access: "read" }));
  expect(evaluate({ files, request: { command: `${"a\n".repeat(2 ** 18)}b` } }).label).toEqual(["/w/9999", "long"]);
});

test("bytes that are no module of ours are refused", async () => {
  await expect(loadRules(Uint8Array.of(1, 2, 3))).rejects.toThrow("load Rego:");
  await expect(loadRules(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))).rejects.toThrow("not built by gvagent");
});

describe("a rule that fails throws its cause, and the next call works", async () => {
  // On a busy machine the time limit can come first.
  const MEMORY = /more than \d+ MiB of memory|ran for more than/;
  const doublings = Array.from({ length: 20 }, (_, step) => `a${step + 1} := array.concat(a${step}, a${step})`);
  const faults = {
    conflict: ["two", /rules\.rego:\d+: conflict: this rule or function has more than one value/],
    keys: ['count({"k": n | some n in few}) > 0', /conflict: an object has two values for one key/],
    loop: ["some a in many; some b in many; some c in many; some d in many; a == b; c == d; d == -1", /ran for/],
    memory: [`a0 := many; ${doublings.join("; ")}; count(a20) > 0`, MEMORY],
    range: ["numbers.range(1, 1e12)", MEMORY],
    replace: ['replace(long, "", long)', MEMORY],
    regex: ['regex.replace(long, ".", long)', MEMORY],
    concat: ['concat(long, split(long, ""))', MEMORY],
    width: ['sprintf(replace(long, " ", "%999999[1]s"), ["x"])', MEMORY],
    addresses: ['net.cidr_expand("::/0")', MEMORY],
    shift: ["bits.lsh(1, 1e12)", MEMORY],
    digits: ['units.parse("1e999999")', /more than 2000 digits/],
    zone: ['time.clock([0, concat("", ["Lo", "cal"])])', /"Local" differs between machines/],
  };
  const { evaluate } = await load(`
    few := [1, 2]
    many := numbers.range(1, 1000)
    long := sprintf("%20000s", [""])
    two := n if some n in few
    label contains "fine" if regex.match("^R", input.tool)
    deny contains input.request.deny
    label contains input.request.label
    ${Object.entries(faults)
      .map(([name, [body]]) => `label contains "x" if { input.tool == "${name}"; ${body} }`)
      .join("\n")}`);
  const expectRecovery = () => expect(evaluate({ tool: "Read" })).toEqual({ ...NOTHING, label: ["fine"] });

  test.each(Object.keys(faults))("%s", (tool) => {
    expect(() => evaluate({ tool })).toThrow(faults[tool][1]);
    expectRecovery();
  });

  test.each([
    [{ deny: "text" }, 'deny holds "text": a reason is an object'],
    [{ deny: null }, "deny holds null"],
    [{ deny: { rule: "", message: "m" } }, "a reason is an object"],
    [{ deny: { rule: "r", message: 1 } }, "a reason is an object"],
    [{ deny: { rule: "r", message: "m", comand: 0 } }, 'no key "comand"'],
    [{ deny: { rule: "r", message: "m", command: 1 } }, "must be an index into input.commands"],
    [{ label: 1 }, "label holds 1"],
  ])("malformed %j", (request, cause) => {
    expect(() => evaluate({ request, commands: [{}] })).toThrow(cause);
    expectRecovery();
  });

  test("deep nesting", () => {
    const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));
    for (const depth of [900, 3000, 100_000]) {
      expect(() => evaluate({ request: { label: nested(depth) } })).toThrow(/nested too deeply|label holds/);
      expectRecovery();
    }
  });

  test("after 600 throws", () => {
    for (let count = 0; count < 600; count++) expect(() => evaluate({ tool: "conflict" })).toThrow("conflict");
    expectRecovery();
  });
});
