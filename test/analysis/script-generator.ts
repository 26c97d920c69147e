// Scripts made of stand-in programs, built-ins and wrappers. None writes a file, and every loop ends.
import fc from "fast-check";

export const STAND_INS = ["pa", "pb", "fails", "where"];
export const REAL_PROGRAMS = ["bash", "sh", "env", "nice", "nohup", "timeout", "xargs", "cat"];
export const FILES = ["a.txt", "b.txt", "c d.txt", ".hid", "pa", "sub/x.txt", "sub/Y.md", "sub/deep/z.txt"];

const pick = fc.constantFrom;
const words = (text) => pick(...text.split(" "));
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const doubleQuote = (text) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
const joined = (item, separator, minLength, maxLength) =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(separator));
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

/** A template whose holes are arbitraries. */
const t = (strings, ...holes) => fc.tuple(...holes).map((values) => String.raw({ raw: strings }, ...values));

const name = words("x y z");
const program = words("pa pa pb fails");
const literal = words("a b ab 1 a.txt sub sub/x.txt x=1 a:b a,b pa pb é % + a#b");
const quoted = pick(
  ...["''", '""', "'a b'", '"a  b"', "'$x'", "'*'", '"a:b::c"', "' a : b '", "\\ ", "\\*", "\\$x", "\\\\", "'\\'"],
  ...["$'a\\tb'", "$'\\x70a'", "$'\\160\\u0062'", "$'a\\0b'", "$'\\''", '$"a"', '"\\a\\$"', "'!'", "\\\n", "'\n'"],
);
const pattern = words("* *.txt ?.txt [ab].txt [!a]* sub/* */ */*.txt .* **/*.txt nomatch* [[:upper:]]* [ ] [a-c]* ?");
const braces = words(
  "{a,b} {,a} {1..3} {3..1} {01..10..4} {a..e..2} {a,{b,c}} {a} {} {a}b,c} { } , {1..a} {a,'b,c'} {$x,*.txt}",
);
const tilde = words("~ ~/a ~+ a=~ '~' ~\\/");
const parameter = fc.oneof(
  t`$${name}`,
  t`\${${name}}`,
  words(
    "$1 $2 $@ $* $# ${@} ${@:2} ${*:1:1} ${#} $PWD ${arr[@]} ${arr[*]} ${arr[1]} $arr ${#arr[@]} ${arr[@]:1} ${!ref}",
  ),
  t`\${${words("x y z @ arr[@]")}${words("#a ##*. %.* %%b* #? /a/b //a/ /#a/c /%b/c //[ab]/_ ^^ ^ ,, :1 :0:2 @Q")}}`,
  t`\${#${name}}`,
);
const folder = words("sub sub deep .. . ../sub missing link link/.. sub/deep - missing/.. $x");
const scope = words("'' local declare export readonly typeset").map((each) => each.replace("''", ""));

const { list } = fc.letrec((tie) => {
  const nested = (base, ...more) =>
    fc.oneof({ maxDepth: 3, depthSize: "medium", depthIdentifier: "script" }, base, ...more);
  const [word, command, list, expansion] = ["word", "command", "list", "expansion"].map(tie);
  const args = joined(word, " ", 0, 3);
  const call = t`${program} ${args}`;
  const small = t`${program} ${fc.oneof(literal, parameter)}`;
  const code = fc.oneof(list.map(quote), list.map(doubleQuote));
  const body = joined(
    fc.oneof(literal, expansion, pick(" ", "\\$x", "\\\\", "\\\n", "\n\t", "'$x'", '"$y"')),
    "",
    1,
    3,
  );
  const setting = pick(
    ...[
      "set -f",
      "set +f",
      "set -a",
      "set -euo pipefail",
      "set -e",
      "shift",
      "shift 2",
      "unset x",
      "unset -f f",
      "export x",
    ],
    ...["shopt -s nullglob", "shopt -s dotglob", "shopt -s globstar", "shopt -s nocaseglob", "shopt -s lastpipe"],
    ...[
      "IFS=:",
      "IFS=",
      "IFS=' :'",
      "unset IFS",
      "ref=x",
      "export -f f",
      "declare +x x",
      "local x",
      "popd",
      "((x = 2))",
    ],
    ...[
      "break",
      "continue",
      "break 2",
      "return",
      "exit",
      "true",
      "false",
      "read x <<< pa",
      "declare -g x=pb",
      "unset f",
    ],
  );
  return {
    expansion: nested(
      parameter,
      { weight: 4, arbitrary: parameter },
      t`\${${name}${words(":- - := = :+ +")}${word}}`,
      t`$(echo ${args})`,
      t`$(printf ${words("%s '%s\\n' '%s:'")} ${args})`,
      t`$( ${list}\n)`,
      t`\`${small}\``,
      t`$((1 + ${words("1 n++ ${#x}")}))`,
      t`$(cat <<'END'\n${literal} $(pb)\nEND\n)`,
    ),
    word: fc.oneof(
      literal,
      tilde,
      { weight: 3, arbitrary: t`"${expansion}"` },
      {
        weight: 6,
        arbitrary: joined(
          weighted(
            [3, literal],
            [2, quoted],
            [1, pattern],
            [1, braces],
            [3, expansion],
            [1, t`"${literal}${expansion}"`],
          ),
          "",
          1,
          3,
        ),
      },
    ),
    simple: weighted(
      [10, call],
      [2, pick("where mark")],
      [4, t`${scope} ${name}${words("= = = +=")}${word}`],
      [1, t`arr${words("= +=")}(${args})`],
      [1, t`set -- ${args}`],
      [1, t`printf -v ${name} %s ${word}`],
      [4, setting],
      [3, t`${words("cd cd pushd")} ${pick("", "", "", "-P ")}${folder}`],
      [2, t`${words("f g")} ${args}`],
      [1, t`${name}=${word} ${fc.oneof(call, words("f g :"))}`],
      [1, t`${name}=${program}; $${name} ${args}`],
      [1, t`${words("p\\a 'p'b {pa,b} $'\\x70a' ${no:-pa}")} ${args}`],
      [2, t`${pick("env", "env x=pa", "nice -n 1", "nohup", "timeout 9", "command", "time", "!", "exec")} ${call}`],
      [1, t`echo ${args} | xargs ${pick("pa", "-I{} pa a{}")}`],
      [1, t`${fc.oneof(call, setting, t`cd ${folder}`)} ${pick("2>&1", ">/dev/null", "< missing", "<<< $x")}`],
    ),
    command: nested(
      tie("simple"),
      { weight: 22, arbitrary: tie("simple") },
      { weight: 3, arbitrary: t`${command} ${words("&& || |")} ${command}` },
      t`( ${list}\n)`,
      t`{ ${list}\n}${pick("", "", " < missing", " & wait")}`,
      t`if ${command}\nthen ${list}\n${fc.oneof(pick(""), t`else ${list}\n`, t`elif ${command}\nthen ${list}\n`)}fi`,
      {
        weight: 2,
        arbitrary: t`for ${name}${fc.oneof(t` in ${args}`, t` in ${pattern}`, pick(""))}; do ${list}\ndone`,
      },
      t`${pick("for ((i = 0; i < 2; i++))", "while read -r l <&3", "until ! read -r l <&3")}; do ${list}\ndone 3<<< $'a\\nb'`,
      t`case ${word} in a* | ${word}) ${list}\n${words(";; ;& ;;&")} ${words("* b")}) ${list}\nesac`,
      { weight: 2, arbitrary: t`${pick("f()", "function g", "pb()")} { ${list}\n}` },
      t`[[ -n "${expansion}" ${words("&& ||")} "${expansion}" == a* ]]`,
      t`eval ${code}`,
      t`trap ${code} ${words("EXIT EXIT ERR")}`,
      t`${words("bash bash sh")} -c ${code} name ${args}`,
      t`{ ${pick("bash", "source /dev/stdin")} <<'DOC'\n${joined(small, "\n", 1, 2)}\nDOC\n}`,
      t`{ bash <<${words("DOC -DOC")}\n\tpa ${body} .\nDOC\n}`,
      t`{ pa <<DOC\n${body}.\nDOC\n}`,
      t`echo ${small.map(quote)} | bash`,
      t`${pick("cat", "pa")} <( ${list}\n)`,
    ),
    list: joined(command, "\n", 1, 3),
  };
});

const START = pick(
  "x=a y='b c' z=; arr=(p 'q r'); set -- m 'n o'",
  "x=pa y=*.txt; unset z; arr=(); set --",
  "x=sub/x.txt y=a:b z=ab",
);

export const script = t`${START}\n${list}\n${list}\npa "$x" $y "$z" "$@"; where mark`;
