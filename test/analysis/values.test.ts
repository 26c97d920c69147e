import { describe, expect, test } from "vitest";
import { accesses, analyze, unknownKinds } from "./support.js";

const files = { "a.ts": "", "b.ts": "", ".env": "", "c d.md": "", "src/e.ts": "", "src/lib/f.ts": "" };

/** The arguments of each possible run of `show`. */
const shown = (text) =>
  analyze(text, { files }).commands.flatMap((each) => (each.program === "show" ? [each.args] : []));

describe("words become the arguments that bash would pass", () => {
  test.each([
    [`show 'a b' "c 'd'" e\\ f '' g'h'"i" \\$x '!'`, ["a b", "c 'd'", "e f", "", "ghi", "$x", "!"]],
    ["s\\how $'\\x2e\\145nv\\t\\u00e9' $'a\\0b'", [".env\té", "a"]],
    ["sh\\\now a\\\nb", ["ab"]],
    ["show a{b,c{d,e}} {1..5..2} {08..10} {c..a}", "ab acd ace 1 3 5 08 09 10 c b a".split(" ")],
    ["show {} {a} '{a,b}' HEAD@{1} {a}b,c}", ["{}", "{a}", "{a,b}", "HEAD@{1}", "a}b", "c"]],
    ["show ~ ~/a '~' a~ x=~/b ~+", ["/home/agent", "/home/agent/a", "~", "a~", "x=/home/agent/b", "/ws"]],
    ["show *.ts '*.ts' *.no c*", ["a.ts", "b.ts", "*.ts", "*.no", "c d.md"]],
    ["show .e?v .[e]nv */ */*.ts [!a].ts", [".env", ".env", "src/", "src/e.ts", "b.ts"]],
    ["shopt -s dotglob nullglob globstar; show *v *.no **/f.ts", [".env", "src/lib/f.ts"]],
    ["set -f; show *", ["*"]],
    ["touch new.ts; show *.ts", ["a.ts", "b.ts", "new.ts"]],
    ['x="a  *.md"; show $x "$x"', ["a", "c d.md", "a  *.md"]],
    ["x=.e; x+=nv; y=x; show $x ${!y} ${#x}", [".env", ".env", "4"]],
    ["x=a; x=b show $x", ["a"]],
    ["IFS=,; x=a,,b; show $x", ["a", "", "b"]],
    [
      "f=src/e.test.ts; show ${f##*/} ${f%%.*} ${f/e/x} ${f:4:1} ${f^}",
      "e.test.ts src/e src/x.test.ts e Src/e.test.ts".split(" "),
    ],
    ["x=; unset y; show ${x:-a} ${x-b} ${y=c} $y ${x:+d}", ["a", "c", "c"]],
    ['a=(1 \'2 3\'); a+=(4); show "${a[@]}" ${a[2]} "${a[*]}"', ["1", "2 3", "4", "4", "1 2 3 4"]],
    ['f() { shift; show "$@" $# "${@:2}"; }; f a "b c" d', ["b c", "d", "2", "d"]],
    ["x=a; f() { local x=b; }; f; (x=c); x=d | :; show $x", ["a"]],
    ["show $(echo a b) \"$(printf '%s,' c d)\" $(pwd)", ["a", "b", "c,d,", "/ws"]],
    ["x=a; export y=b; bash -c 'show $y \"$1\"' - $x", ["b", "a"]],
    ["x=a; bash <<-E\n\tshow $x \\\n\tb\n\tE", ["a", "b"]],
  ])("%j", (text, args) => {
    expect(shown(text)).toEqual([args]);
  });
});

describe("where branches differ, every possibility is judged", () => {
  test.each([
    ["for f in *.ts .env; do show $f; done", ["a.ts", "b.ts", ".env"]],
    ["if c; then x=a; else x=b; fi; show $x", ["a", "b"]],
    ["x=a; c && x=b; show $x", ["b", "a"]],
    ["x=a; c || { x=b; exit; }; show $x", ["a"]],
    ["case $v in 1) x=a ;; *) x=b ;; esac; show $x", ["a", "b"]],
    ["x=a; while c; do show $x; x=b; done", ["a", "$x"]],
    ["show ${v:-.env}", ["${v:-.env}", ".env"]],
    ["x=a; : $((1 / v)); x=b\nshow $x", ["b", "a"]],
  ])("%j", (text, values) => {
    expect(shown(text).flat()).toEqual(values);
  });
});

test("an unknown value keeps its source text, and says how many words it can be", () => {
  const last = (text) => analyze(text).commands.at(-1);
  expect(last('show "$(a)"')).toMatchObject({ args: ["$(a)"], open: { many: false } });
  expect(last("show $x")).toMatchObject({ args: ["$x"], open: { many: true } });
  expect(last("i=0; while a; do i=$((i + 1)); done; show $i")).toMatchObject({ open: { many: false } });
});

test("exported variables are facts of the command", () => {
  const { commands } = analyze("a=1; export b=2 c=$(x); d=4 show; show");
  expect(commands.slice(-2).map(({ env }) => env)).toEqual([
    { b: "2", c: null, d: "4" },
    { b: "2", c: null },
  ]);
});

describe("the working folder", () => {
  test.each([
    ["cd src && cat x", ["/ws/src/x"]],
    ["cd src; cd lib; cd -; cat x", ["/ws/src/x"]],
    ["cd; cat x", ["/home/agent/x"]],
    ["(cd src); cd src | :; cd src & cat x", ["/ws/x"]],
    ["{ cd src; }; f() { cd lib; }; f; cat x", ["/ws/src/lib/x"]],
    ["pushd src; cat x; popd; cat y", ["/ws/src/x", "/ws/y"]],
    ["cd gone; cat x", ["/ws/gone/x", "/ws/x"]],
    ["cd gone || exit; cat x", ["/ws/gone/x"]],
    ["set -e; cd gone; cat x", ["/ws/gone/x"]],
    ["mkdir -p a/b; cd a/b; cat x", ["/ws/a/b/x"]],
    ["mkdir a/b; cd a/b; cat x", ["/ws/a/b/x", "/ws/x"]],
    ["c && mkdir a; cd a; cat x", ["/ws/a/x", "/ws/x"]],
    ["rm -r src; cd src/lib; cat x", ["/ws/src/lib/x", "/ws/x"]],
    ["for d in */; do cd $d; cat x; cd ..; done; cat y", ["/ws/src/x", "/ws/y"]],
  ])("%j", (text, paths) => {
    const read = accesses(analyze(text, { files })).filter((each) => each.startsWith("read"));
    expect(read).toEqual(paths.map((path) => `read ${path}`));
  });
});

test("an unknown path is marked as enforced only under a sandbox", () => {
  const path = (sandboxed) => analyze('cd "$d" && cat x', { sandboxed }).unknown.find(({ kind }) => kind === "path");
  expect(path(true)).toMatchObject({ text: "x", enforced: true });
  expect(path(false)).not.toHaveProperty("enforced");
});

test("a pattern is uncertain where analysis cannot list the folder", () => {
  expect(unknownKinds(analyze("cat /opt/*"))).toEqual(["path"]);
  expect(unknownKinds(analyze("cp -r src new; cat new/*", { files }))).toContain("path");
  expect(unknownKinds(analyze("mkdir out; cp *.ts out", { files }))).not.toContain("path");
});
