import { expect, test } from "vitest";
import { load } from "./support.js";

const CALLS = {
  commands: "object.keys(lib.commands(a))",
  possible_commands: "object.keys(lib.possible_commands(a))",
  ...Object.fromEntries([
    ...["could_have_operand", "in_office_hours"].map((name) => [name, `lib.${name}(a)`]),
    ..."has_option option option_values could_have_option could_have_other_value path_matches touches host_matches"
      .split(" ")
      .map((name) => [name, `lib.${name}(a, b)`]),
  ]),
};
const { evaluate } = await load(
  `import data.gvagent.lib\na := input.request.a\nb := input.request.b\n${Object.entries(CALLS)
    .map(([name, call]) => `label contains json.marshal(x) if { input.tool == "${name}"; x := ${call} }`)
    .join("\n")}`,
);

function call(tool, a, b, rest = {}) {
  const [answer] = evaluate({
    tool,
    request: { a, b },
    session: { workspace: "/w[s]", home: "/home/a" },
    ...rest,
  }).label;
  return answer === undefined ? false : JSON.parse(answer);
}

const command = (program, rest) => ({ program, options: {}, operands: [], ...rest });
const open = (...kinds) => ({ open: { kinds, count: 1, many: false } });

test("commands are found by their first words, known or possible", () => {
  const commands = [
    command("git", { subcommand: "stash push" }),
    command("git", { subcommand: "push", ...open("word") }),
    command("git", open("subcommand")),
    command("deploy", { operands: ["prod"] }),
    command("deploy", open("word")),
    command("git", { subcommand: "stash", ...open("subcommand") }),
  ];
  const found = (name) => ["commands", "possible_commands"].map((tool) => call(tool, name, 0, { commands }).join());
  expect(found("git")).toEqual(["0,1,2,5", "0,1,2,5"]);
  expect(found("git push")).toEqual(["1", "1,2"]);
  expect(found("git push origin")).toEqual(["", "1,2"]);
  expect(found("git stash drop")).toEqual(["", "2,5"]);
  expect(found("deploy prod")).toEqual(["3", "3,4"]);
});

test("options tell what is known from what could be", () => {
  const tools = ["has_option", "option", "option_values", "could_have_option", "could_have_other_value"];
  const answers = (rest, name = "n") => tools.map((tool) => call(tool, command("x", rest), name));
  expect(answers({})).toEqual([false, false, [], false, false]);
  expect(answers({ options: { n: [] } })).toEqual([true, false, [], true, false]);
  expect(answers({ options: { name: ["a", "b"] } }, "--name")).toEqual([true, "b", ["a", "b"], true, false]);
  expect(answers({ options: { n: ["a", null] } })).toEqual([true, false, ["a"], true, true]);
  expect(answers(open("option"))).toEqual([false, false, [], true, true]);
  expect(["option", "path"].map((kind) => call("could_have_operand", command("x", open(kind))))).toEqual([false, true]);
});

test.each([
  ["src/**", ["/w[s]/src", "/w[s]/src/a/b\n"], ["/w[s]/src2", "/w[s]2/src", "/src"]],
  ["./**", ["/w[s]", "/w[s]/.a"], ["/w[s]2"]],
  ["**/.env", ["/.env", "/a/b/.env"], ["/a/x.env", "/a/.env/b"]],
  ["**.pem", ["/a/b.pem"], ["/a/bpem"]],
  ["/w/**/a?", ["/w/aé", "/w/x/y/ab"], ["/w/a", "/w/a/b"]],
  ["~/.ssh/", ["/home/a/.ssh", "/home/a/.ssh/key"], ["/home/ab/.ssh"]],
  ["/etc/{hosts,ssl/**}", ["/etc/hosts", "/etc/ssl", "/etc/ssl/a"], ["/etc/passwd"]],
  ["/a,b/{c}/(d)+", ["/a,b/{c}/(d)+"], ["/a", "/a,b/c/d"]],
  ["/[!a-c]\\*", ["/d*"], ["/a*", "/dd"]],
])("the glob %s", (pattern, matching, others) => {
  expect([...matching, ...others].filter((path) => call("path_matches", pattern, path))).toEqual(matching);
});

test("a file is touched by either name, or from a folder above", () => {
  const touches = (file, pattern = "/d/secret/*.csv") => call("touches", file, pattern);
  expect(touches({ path: "/x", written: "/d/secret/a.csv" })).toBe(true);
  expect(["/", "/d", "/d/secret", "/d/sec", "/d/secret/sub"].map((path) => touches({ path, recursive: true }))).toEqual(
    [true, true, true, false, false],
  );
  expect(touches({ path: "/d" })).toBe(false);
});

test.each([
  ["Example.com", { host: "example.com", port: 1 }, true],
  ["*.example.com:443", { host: "a.b.example.com", port: 443 }, true],
  ["*.example.com:443", { host: "example.com", port: 443 }, false],
  ["*.example.com:443", { host: "a.example.com", port: 80 }, false],
  ["*:8000-8999", { host: "a", port: 8999 }, true],
  ["10.0.0.0/8:*", { host: "db", address: "10.1.2.3", port: 1 }, true],
  ["10.0.0.0/8", { host: "db", port: 1 }, false],
  ["[::1]:22", { host: "::1", port: 22 }, true],
  ["[fd00::]/8", { host: "fd12::1", port: 22 }, true],
])("the host pattern %s on %j", (pattern, destination, matches) => {
  expect(call("host_matches", pattern, destination)).toBe(matches);
});

test("office hours follow the zone, and an unknown zone is never open", () => {
  const at = (time, zone = "America/New_York") => call("in_office_hours", zone, 0, { time });
  const times = ["2027-01-08T13:59:59Z", "2027-01-08T14:00:00Z", "2027-01-08T21:59:59Z", "2027-01-08T22:00:00Z"];
  expect([...times, "2027-01-09T15:00:00Z"].map((time) => at(time))).toEqual([false, true, true, false, false]);
  expect(at(times[1], "Nowhere")).toBe(false);
});
