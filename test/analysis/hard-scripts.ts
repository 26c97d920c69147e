// ⏎ stands for a newline and § for a dollar sign.
// Corners of the shell that random scripts seldom reach. Each runs the stand-in `pa` or `where`.
const lines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("§", "$"));

export const HARD_SCRIPTS = lines(String.raw`
cat <<E⏎§{no:-'$(pa)'}⏎E
cat <<E⏎E\⏎⏎pa⏎E
cat <<-E⏎	E⏎pa
echo "§{no:-'$(pa)'}"
(( '$(pa)' ))
x='a[$(pa)]'; echo $((x))
x='a[$(pa)]'; y=x; [[ y -eq 1 ]]
x='a[$(pa)]'; s=abc; echo §{s:x}
x='a[$(pa)]'; echo §{!x}
read x <<< 'a[$(pa)]'; ((x))
read x <<< 'a[$(pa)]'; ((x++))
read x <<< 'a[$(pa)]'; test -v "$x"
read 'a[$(pa)]' <<< 1
printf -v 'a[$(pa)]' 1
a=(1); unset 'a[$(pa)]'
test -v 'a[$(pa)]'
declare -i n; n='a[$(pa)]'
declare -i n; read n <<< 'a[$(pa)]'
declare -i n='a[$(pa)]'
declare -a x='($(pa))'
declare 'a[$(pa)]=1'
a['$(pa)']=1
a=(['$(pa)']=1)
RANDOM='a[$(pa)]'
let x=(1+$(pa)0)
let 'a[$(pa)]'
x='$(pa)'; echo §{x@P}
PS4='$(pa)'; set -x; :
x=pa; $\⏎x 1
xy=pa; x=pb; $x\⏎y 1
pa {a}b,c} {{a,b} {a,b}} {a..c,d} {1..2..0} a{,}{,} {},a} x{},a} [{a,b}].txt {a\,b} {"a,b"} {a..}
pa {Z..a}'$(pb)'
x=a; x=b true; pa $x
x=a; x=b export x; pa $x
x=a; x=b eval 'y=$x'; pa $x $y
x=a; y=; : §{x:-§{y:=b}}; pa $y
y=; [[ -z a && §{y:=b} ]]; pa $y
y=; case a in a | §{y:=b}) esac; pa $y
y=; pb < /dev/null§{y:=}§{z:=}; pa $y
x=a; printf %n x; pa $x
x=a; pb {x}< a.txt; : {x}< a.txt; pa $x
x=a; coproc x { :; }; pa $x
x=a; ((x = 1)); pa $x
x=a; y=x=1; : $((y)); pa $x
x=a; declare -n r=x; r=b; pa $x
x=a; f() { if fails; then local x; fi; x=b; }; f; pa $x
x=a; f() { local x=b; g; }; g() { unset x; x=c; }; f; pa $x
x=a; f() { local x=b; declare -g x=c; pa $x; }; f; pa $x
x=a; f() { local x=b; : $((1 / 0)); }; f; x=c⏎pa $x
x=a; : $((1 / 0)); x=b⏎pa $x
x=a; : $((08)); x=b⏎pa $x
x=a; : §{x:1:-5}; x=b⏎pa $x
x=a; : §{!no}; x=b⏎pa $x
x=a; shopt -s failglob; : nomatch*; x=b⏎pa $x
x=a; readonly r=1; r=2; x=b⏎pa $x
x=a; readonly x; for x in b; do :; done; pa $x
x=a; exit < missing; x=b; pa $x
x=a; export x=b < missing; pa $x
x=a; local x=b; pa $x
x=(a); export x; bash -c 'pa $x'
export x=a; declare +x x; bash -c 'pa $x'
export x=a; export -n x; bash -c 'pa $x'
x=a; declare -u x; x=b; pa $x
x=a; echo | read x; shopt -s lastpipe; echo b | read x; pa $x
x=$(trap 'echo b' EXIT; echo a); pa $x
x=$(echo a; exit; echo b); pa $x
x=$(set -u; unset u; echo a $u); pa $x
x=a; trap 'pa $x' EXIT; x=b
f() { pa $x; }; x=a; trap f EXIT; x=b
trap 'where mark' EXIT; cd sub
x=a; trap 'x=b' DEBUG; x=c; pa $x
command_not_found_handle() { pa "$@"; }; command_not_found_handle a; no-such-program b
pa() { :; }; unset pa; pa
pa() { :; }; pa=1; unset pa; command pa
f() { pa "$@"; }; readonly -f f; f a; f() { :; }; f b
shopt -s expand_aliases; alias pb='cd sub'⏎pb; where mark
cd sub < missing; where mark
cd missing/..; where mark
cd link/..; where mark
cd link; cd -P ..; where mark
cd -x sub; where mark
CDPATH=sub; cd deep; where mark
d=sub; shopt -s cdable_vars; cd d; where mark
set -e; cd missing || true; where mark
set -e; f() { cd missing; where mark; }; f && true
set -e; x=$(cd missing; where mark)
fails && mkdir made; cd made; where mark
pushd sub; pushd deep; pushd; popd; where mark
x='[a'; pa $x].txt
shopt -s extglob; x='@(a).txt'; pa $x
GLOBIGNORE=a.txt; pa *
IFS=1; pa $((212))
IFS=:; set -- a '' b; pa $@ "$*" $*; x=$*; pa "$x"
unset IFS; set -- a b; pa "$*"
set -- a b; set -; pa "$@"
set -- a; set -Z b; pa "$@"
set -- a; set -o no b; pa "$@"
x=a; export -Z x=b; unset -Z x; pa $x
set --; x=; pa "$x$@"
a=(1)"$(pa)"
eval a=('$(pa)')
pa''() { :; }; pa
eval() { :; }; set -o posix; eval pa
x=a; printf -,v x b; pa $x
x=a; x=b y=$(:; pa $x) pb
pa [\⏎!a].txt
(\⏎( '$(pa)' ))
x=a; : §{,x}; x=b⏎pa $x
x=a; : $((1 / 0));\⏎x=b⏎pa $x
pa $! $'a\⏎b'
set -k$(pb); pa a x=1
eval a=(*'$(pa)')
x=a; for 1 in b; do x=b; done; pa $x
x='a b'; pa $x$
pa "$(echo a < missing)"
x=a; bash <<E⏎pa §{x+"$x""b"}⏎E
sh -c 'pa ~+'
set -k; pa a x=1
set +B; pa {a,b}
!(pa)
p[a]
sh -c '((pa))'
sh -c '[[ a || pa ]]'
sh -c 'echo &> /dev/null pa'
sh -c "echo \$'\\' ; pa #'"
sh -c 'echo $[ ; pa ; ]'
sh -c 'pa {a,b} $"c"'
sh -c 'for x in {a,b}; do pa $x; done'
sh -c 'x=a; declare x=b; x+=c; pa $x'
sh -c 'x=a; x=b :; pa $x'
sh -c 'pa $(echo -e a)'
`);
