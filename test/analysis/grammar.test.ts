import { describe, expect, test } from "vitest";
import { analyze, argvs, unknownKinds } from "./support.js";

const programs = (text) => analyze(text).commands.map(({ program }) => program);

describe("every command that could run is a fact", () => {
  test.each([
    ["a; b & c\nd", "a b c d"],
    ["a && b || c", "a b c"],
    ["! time a | b |& c", "a b c"],
    ["(a; { b; })", "a b"],
    ["if a; then b; elif c; then d; else e; fi", "a b c d e"],
    ["while a; do b; done; until c; do d; done", "a b c d"],
    ["for x in $(a); do b; done", "a b"],
    ["for x in; do a; done", "a"],
    ["for ((i = $(a); i < $(b); i += $(c))); do d; done", "a b c d"],
    ["select x in $(a); do b; done", "a b"],
    ["case $(a) in $(b) | x) c ;& y) d ;;& *) e ;; esac", "a b c d e"],
    ["coproc worker { a; }", "a"],
    ["f() { a; }; f", "f a"],
    ["function never { a; } > $(b)", "b a"],
    ["[[ -n $(a) && ! ($(b) =~ x|$(c)) ]]", "a b c"],
    ["(( $(a) ? 1 : 2 )); : $(( ${x[$(b)]} )) $[`c`]", "a b c :"],
    [': "$(a "$(b)")" `c \\`d\\``', "b a d c :"],
    [": ${x:-$(a)} ${x#$(b)} ${x/$(c)/$(d)} ${x:$(e)} ${x[$(f)]}", "a b c d e f : :"],
    [": {1,$(a)} [$(b)] @($(c))", "a b c :"],
    ["x=$(a) y=($(b)) z+=$(c)", "a b c"],
    ["a <(b) >(c) > $(d) <<< $(e)", "b d e a c"],
    ["a <<E\n$(b) `c` \\$(no)\nE\nd", "b c a d"],
    ["a <<'E' <<\\F\n$(no)\nE\n`no`\nF", "a"],
    ["trap 'a; b' EXIT INT", "trap a b"],
    ["eval 'a;' b", "eval a b"],
    ["source <(echo a); . /dev/stdin <<< b", "echo source a . b"],
    ["command builtin eval a; exec b", "command builtin eval a exec b"],
    ["alias x='a -l'", "alias a"],
    ["exit; a", "exit a"],
    ["a # ; no\nb#c", "a b#c"],
    ["a # \\\nb", "a b"],
    ["command -v no; type no", "command type"],
    ["", ""],
  ])("%j", (text, expected) => {
    const facts = analyze(text);
    expect(facts.commands.map(({ program }) => program).join(" ")).toBe(expected);
    expect(unknownKinds(facts)).not.toContain("program");
  });
});

test("a function hides a program only where it is surely defined", () => {
  const harmless = (text) => analyze(text).commands.flatMap((each) => (each.program === "rm" ? !!each.harmless : []));
  expect(harmless("rm() { :; }; rm a")).toEqual([true]);
  expect(harmless("(rm() { :; }); rm a")).toEqual([false]);
  expect(harmless("rm() { :; }; command rm a")).toEqual([false]);
  expect(harmless("while a; do rm() { :; }; done; rm a")).toEqual([false, true]);
});

test("a handler is judged in every state that follows it", () => {
  const facts = analyze("trap 'rm $x' EXIT; x=a; (x=no); x=b");
  expect(argvs(facts).slice(1)).toEqual([
    ["rm", "$x"],
    ["rm", "a"],
    ["rm", "b"],
  ]);
});

test.each([
  ["$cmd a", "program"],
  ["$(which rm) a", "program"],
  ["/bin/r? a", "program"],
  ['eval "$code"', "program"],
  ["a | sh", "program"],
  ['trap "$code" EXIT', "program"],
  ["f() { f | f & }; f", "program"],
  ["hash -p ./x ls", "program"],
  ["echo ${x@P}", "program"],
  ["echo ${x$(a)}", "program"],
  ["export $(a)", "code"],
  ["declare -n r=PATH", "code"],
  ["unset PATH", "code"],
  ["((PATH = 0))", "code"],
  ["for PATH in .; do ls; done", "code"],
  ["echo a > x.sh; . ./x.sh", "code"],
  ["while a; do . ./x.sh; b > x.sh; done", "code"],
  ["source env.sh", "script"],
  ["n=$(a); echo $((n + 1))", "script"],
])("%j has an unknown %s", (text, kind) => {
  expect(unknownKinds(analyze(text))).toContain(kind);
});

test("the known part of unknown code is judged too", () => {
  expect(programs('eval "sudo ls $x"')).toContain("sudo");
  expect(programs('c="sudo ls $x"; $c')).toContain("sudo");
});

test.each(["echo 'a", "if a; then b", "a &&", "a | | b", "echo $(if)", "a\0b", "cat <<E\n$(fi)\nE"])(
  "broken syntax is refused with no other fact: %j",
  (text) => {
    expect(analyze(text)).toMatchObject({ commands: [], files: [], unknown: [{ kind: "syntax" }] });
  },
);

test("broken text handed to a shell is refused, and names that text", () => {
  expect(analyze("bash -c 'if a'; b")).toMatchObject({
    commands: [{ program: "bash" }, { program: "b" }],
    unknown: [{ kind: "syntax", text: "if a", command: 0, span: [8, 14] }],
  });
});

describe("everyday commands have no unknown that asks or denies", () => {
  test.each([
    'git commit -m "$(cat <<\'EOF\'\nDon\'t run `sudo` (or $(this))\n\n1) "why"\nEOF\n)"',
    'gh pr create --title x --body "$(cat <<EOF\nBuilt on $(date)\nEOF\n)"',
    "cd src && npm test 2>&1 | tail -20",
    'cd "$(git rev-parse --show-toplevel)" && git status',
    'for f in src/*.ts; do echo "== $f"; wc -l "$f"; done',
    'for i in {1..200}; do curl -s "http://localhost:3000/$i" && break; sleep 1; done',
    'for ((i = 0; i < 3; i++)); do echo "${list[$i]}" $((i * 2)); done',
    'export NODE_ENV=test TOKEN="$(cat token)" A=$B; npm test',
    "source .venv/bin/activate && pytest -q",
    '. "$HOME/.nvm/nvm.sh"; nvm use 20',
    "set -euo pipefail\nIFS=$'\\n\\t'\nshopt -s nullglob globstar\nmake",
    'tmp=$(mktemp -d); trap \'rm -rf "$tmp"\' EXIT INT TERM; cp a "$tmp"',
    "cleanup() { local rc=$?; kill $pid; }; trap cleanup EXIT INT; npm start & pid=$!; wait $pid",
    "trap 'rc=$?; echo \"failed at $LINENO\"' ERR; make",
    'git diff --name-only | while IFS= read -r f; do [ -f "$f" ] && wc -l "$f"; done',
    'n=$(ls | wc -l); if [[ $n -gt 3 ]]; then echo "$((n - 3)) more"; fi',
    'log() { printf "%s\\n" "$*" >&2; }; run() { log "$@"; "$@"; }; run npm test',
    'case "$1" in a) tool=npm ;; *) tool=yarn ;; esac; $tool install',
    'cmd=(npm run build); "${cmd[@]}"; declare -A m=([a]=1); echo "${m[a]}" "${!m[@]}"',
    'kill $(lsof -ti :3000) || true; echo "${PORT:-3000} ${PIPESTATUS[0]} $?"',
    "command -v jq > /dev/null || exit 1; unset DEBUG; hash -r; read -r -p 'ok? ' answer",
    "sh -c 'mkdir -p a/{b,c} && [[ -d a ]] && make &> log'",
    "python3 - <<'EOF'\nimport os\nprint(os.getcwd(), x[`1`])\nEOF",
  ])("%j", (text) => {
    const { unknown } = analyze(text, { files: { "src/a.ts": "" } });
    expect(unknown.filter(({ kind }) => ["program", "code", "syntax", "limit"].includes(kind))).toEqual([]);
  });
});
