// Operands for the comparison with OPA. JSON has no sets or long numbers, so they travel as {set} and {number}.
import fc from "fast-check";

const { constantFrom: pick, oneof, tuple, array, integer } = fc;
const words = (list) => pick(...list.split(" "));
const glued = (piece, maxLength) => array(piece, { maxLength }).map((pieces) => pieces.join(""));
const joined = (...parts) => tuple(...parts).map((pieces) => pieces.join(""));
const mostly = (usual, rare) => oneof({ arbitrary: usual, weight: 7 }, rare);
const maybe = (piece) => oneof(pick(""), piece);
const numeral = (digits) => digits.map((number) => ({ number: String(number) }));
const setOf = (member, maxLength = 5) => array(member, { maxLength }).map((set) => ({ set }));
const objectOf = (key, value) =>
  fc
    .uniqueArray(tuple(key, value), { maxLength: 4, selector: ([one]) => JSON.stringify(one) })
    .map((pairs) => ({ pairs }));
const collection = (member) => oneof(array(member, { maxLength: 5 }), setOf(member));

/** Sometimes changes, drops or adds one character. */
const damaged = (valid, extra = words("0 9 . : - + / x Z e _")) =>
  mostly(
    valid,
    tuple(valid, fc.nat(), maybe(extra), fc.nat(1)).map(([whole, place, added, dropped]) =>
      Array.from(whole)
        .toSpliced(place % (whole.length + 1), dropped, added)
        .join(""),
    ),
  );

const unusual = pick(..."AZ /.,-_%+=&;<>\"'`\\\n\t\r\0\x01\x7f\x85\xa0éÉßİıΣǅᾀᾳ日\u2028\ufeff\ufffd\uffff😀𐐀");
const short = glued(words("a b a b é 😀"), 2);
const text = glued(oneof(words("a b a b ab é 😀"), unusual), 7);
const small = integer({ min: -3, max: 9 });
const whole = oneof(
  small,
  integer(),
  numeral(fc.bigInt(-(2n ** 64n), 2n ** 64n)),
  numeral(fc.bigInt(-(2n ** 90n), 2n ** 90n)),
);
const fractional = oneof(
  integer({ min: -9999, max: 9999 }).map((cents) => cents / 100),
  fc.double({ min: -1e9, max: 1e9, noNaN: true }).map((value) => (Math.abs(value) < 1e-30 ? 0.5 : value)),
  numeral(words("1.0 2.50 1e3 1E-7 1e21 1.5e300 -0.5 2.5 1234567.5 100000000000000000000.5")),
);
const number = oneof(whole, fractional);
const plainNumber = oneof(small, pick(0.5, -2.25, 1000));
const key = oneof(words("a b c é 😀 \uffff"), small);
const scalar = oneof(pick(null, true, false), plainNumber, short, text);
const holding = (item) => oneof(item, collection(item), objectOf(key, item));
const value = holding(holding(scalar));
const name = words("a b c");
const tree = objectOf(name, oneof(small, objectOf(name, oneof(small, setOf(small))), array(small, { maxLength: 3 })));
const set = setOf(holding(oneof(small, short)));
const list = array(holding(scalar), { maxLength: 5 });
const keys = oneof(collection(key), objectOf(key, small));

const regex = glued(
  oneof(
    words(
      "a b a b é 😀 . a* b+ a? .* .*? (a) (b*) (a|ab) (?P<n>.) (?<m>b)? [ab] [^a] \\w \\W \\s \\d \\b \\B ^ $ | a{2} a{1,2}",
    ),
    words("(?i) (?s) (?m) (?U) \\pL \\p{Lu} \\PL \\p{Greek} [[:alpha:]] \\x41 \\x{e9} \\Qa.\\E \\A \\z \\. É ß \\n"),
    mostly(words("a b (.)"), words("( ) [ * \\ (?=a) (?<=a) \\1 a{1001} a** [b-a] \\C \\Z \\u0041 (?P<1>a) { \\pX")),
  ),
  4,
);
const glob = glued(
  mostly(
    words("a b / . * ** ? * ** / a é [ab] [!a] [a-c] [!/] {a,b} {a,ab} {*.a,b} {a*,ab*} {a/**,b} {b,{a,?}}"),
    words("\\* \\ [ ] [] [!] [a-] [é-😀] [b-a] , } {a [a]"),
  ),
  6,
);
const path = glued(words("a b a b / / . é 😀 \n *"), 6);
/** A text that follows the pattern, so that matches are common. */
const globCase = tuple(
  glob,
  pick(["/"], ["/"], [], null, ["/", "."], ["é"], ["ab"]),
  array(
    path.map((one) => Array.from(one).slice(0, 2).join("")),
    { minLength: 1 },
  ),
  fc.boolean(),
  path,
).map(([pattern, separators, fillers, follow, other]) => {
  let used = 0;
  const filled = pattern.replace(/\*+|\?|\[[^\]]*\]|\{[^}]*\}+/g, (part) =>
    part[0] === "*" ? fillers[used++ % fillers.length] : "abé"[fillers.length++ % 3],
  );
  return [pattern, separators, follow ? filled : other];
});

const flagged = joined(
  pick("%"),
  glued(pick("+", "-", "0", " "), 2),
  maybe(words("1 6 12 *")),
  maybe(words(". .0 .2 .9")),
  pick(..."vvssddqxXfeEgGtbocT%é"),
);
const format = glued(oneof(words("%v %s %d %q %v %s %d a é %% %[1]v %[2]s %[9]d %#x %#o %#q"), flagged), 3);

const zone = mostly(
  words("UTC Europe/Berlin America/New_York Asia/Kolkata Australia/Lord_Howe America/St_Johns Etc/GMT+5 US/Pacific"),
  pick("", "Mars/Base", "europe/berlin", "+01:00", "utc", "PST"),
);
const nanoseconds = oneof(
  numeral(fc.bigInt(0n, 2n ** 62n)),
  numeral(integer({ min: 0, max: 2e6 }).map((step) => BigInt(step) * 1_800_000_000_000n)),
  // Around the changes of the clocks in 2024.
  numeral(
    tuple(pick(1711846800, 1729990800, 1710054000, 1730613600), integer({ min: -60, max: 60 })).map(
      ([at, step]) => BigInt(at + step * 1800) * 10n ** 9n,
    ),
  ),
);
const instant = oneof(
  nanoseconds,
  numeral(fc.bigInt(-(2n ** 63n) - 9n, 2n ** 63n + 9n)),
  tuple(nanoseconds, zone),
  pick(1.5, 1e18, []),
);
const FIELDS = {
  2006: "2024 1999 2262 0001 24",
  "06": "24 69 68",
  "01": "01 02 12 13",
  1: "2 11 0",
  Jan: "Feb dec Foo",
  January: "March MAY Jun",
  "02": "01 29 30 31 00",
  2: "1 28",
  _2: "7 17",
  "002": "060 366 000",
  Mon: "Tue sun",
  Monday: "Friday Fri",
  15: "00 9 23 24",
  "03": "12 01 13",
  3: "12 7",
  "04": "00 59 60",
  4: "5",
  "05": "00 59 07.25 60",
  5: "7 7,5",
  PM: "AM PM pm",
  pm: "am pm",
  ".000": ".123 .12 ,456",
  ".999": ".1 .1234567891 ,5",
  "Z07:00": "Z +02:00 -09:30 +25:00",
  "-0700": "+0000 -0330 Z",
  "-07": "+01",
  Z070000: "+010203 Z",
  "-07:00:00": "-01:02:03",
  MST: "UTC GMT CET CEST GMT+3 +03 Cet ABCD",
};
const layoutField = pick(...Object.keys(FIELDS));
const layout = (field) =>
  oneof(
    glued(joined(field, pick("", " ", "-", "T", "_")), 5),
    words("RFC3339 RFC3339Nano ANSIC RubyDate RFC822Z RFC1123Z"),
  );
const layoutCase = array(
  tuple(
    layoutField.chain((field) => tuple(pick(field), words(FIELDS[field]))),
    pick(" ", " ", "/", "T", ""),
  ),
  { maxLength: 5 },
).map((parts) =>
  [0, 1].map((side) => ["2006 ", "2024 "][side] + parts.map(([pair, gap]) => pair[side] + gap).join("")),
);
const rfc3339 = damaged(
  joined(
    fc
      .date({ min: new Date("1600-01-01"), max: new Date("2300-01-01"), noInvalidDate: true })
      .map((date) => date.toISOString().slice(0, 19)),
    maybe(words(".5 .123456789 ,25 .1234567891")),
    words("Z Z +02:00 -11:30 z"),
  ),
);
const amount = words("0 1 15 007 1.5 .5 5. 0.001 1e3 2E-2 1.23456789012 9007199254740993 300000");
const signed = joined(mostly(pick(""), words("+ -")), amount);

const v4 = joined(words("10.0. 10.1. 192.168. 172.16. 0.0. 255.255."), words("0. 1. 2. 255."), words("0 1 4 128 255"));
const address = oneof(
  v4,
  v4,
  joined(words("::ffff: ::FFFF: :: 64:ff9b::"), v4),
  words(":: ::1 fe80::1 fe80::1%eth0 2001:db8:: 2001:DB8:0:0:1::1 ::ffff:a00:1 ffff:: 1:2:3:4:5:6:7:: 010.0.0.1"),
);
const cidr = damaged(
  address.chain((host) =>
    joined(
      pick(`${host}/`),
      host.includes(":") ? words("0 10 32 64 80 96 104 120 127 128 129") : words("0 8 16 23 24 24 25 30 32 33 08"),
    ),
  ),
);
const narrow = oneof(
  joined(v4, words("/28 /30 /32 /33")),
  joined(words("::1 2001:db8::ff ::ffff:1.2.3.4 1:0:0:2:0:0:0:3"), words("/126 /128")),
);
const ranges = (item) => oneof(item, collection(oneof(item, tuple(item, small))), objectOf(name, item));
const version = damaged(
  joined(
    maybe(pick("v")),
    words("1.0.0 1.0.0 1.2.3 1.10.0 01.0.0 2.0 99999999999999999999.0.0"),
    maybe(words("-alpha -alpha.1 -alpha.beta -1 -2 -10 -01 -rc-1 -")),
    maybe(words("+b1 +a.b +")),
  ),
);
/** OPA never returns from comparing 1.0.0-1 with 1.0.0-01. */
const comparableVersion = version.filter((one) => !/-(.*\.)?0\d/.test(one));
const encoded = (encoding) =>
  damaged(
    text.map((one) => Buffer.from(one).toString(encoding)),
    pick("=", "\n", " ", "-", "!"),
  ).filter((one) => isUtf8(one, encoding));
const isUtf8 = (one, encoding) => Buffer.from(Buffer.from(one, encoding).toString()).equals(Buffer.from(one, encoding));
const query = glued(words("a b a= b= = & & + %20 %41 %c3%a9 %2 %zz é ;"), 6).filter((one) => !/%2[ab]/.test(one));
const json = damaged(
  oneof(fc.json({ maxDepth: 2 }), pick('{"a":1,"a":2}', " [1.0, 12345678901234567890123] ", '"\\ud800"', "1 2", "")),
  pick('"', ",", " ", "]", "0"),
).filter((one) => !/[^\s,:[]null/.test(one));

const each = (names, ...operands) => names.split(" ").map((builtin) => [builtin, tuple(...operands)]);
const comparable = oneof(
  tuple(value, value),
  tuple(number, number),
  tuple(text, text),
  tuple(set, set),
  value.map((one) => [one, one]),
);

/** For each built-in, lists of operands that it is meant for. */
export const OPERANDS = Object.fromEntries([
  ...["equal", "neq", "lt", "lte", "gt", "gte"].map((builtin) => [builtin, comparable]),
  ...each("plus mul div rem", number, number),
  ["minus", oneof(tuple(number, number), tuple(set, set))],
  ...each("abs round ceil floor", number),
  ...each("sum product", collection(oneof(number, small))),
  ...each(
    "to_number",
    oneof(damaged(signed), number, pick(null, true, "", " 1", "0x10", "1e999", "NaN", "-inf", "1_000", "0x1.8p1")),
  ),
  ...each("format_int", number, pick(2, 8, 10, 16, 3)),
  ...each("numbers.range", mostly(small, numeral(words("2.0 2.5"))), small),
  ...each("numbers.range_step", small, small, small),
  ...each("bits.and bits.or bits.xor", mostly(whole, fractional), whole),
  ...each("bits.negate", mostly(whole, fractional)),
  ...each("bits.lsh bits.rsh", whole, integer({ min: -1, max: 70 })),
  ...each("and or", set, set),
  ...each("union intersection", setOf(setOf(small))),
  ...each(
    "count type_name is_string is_array is_boolean is_null is_number is_object is_set walk json.marshal internal.template_string",
    value,
  ),
  ...each("max min sort", collection(oneof(holding(scalar), number))),
  ...each("internal.member_2", scalar, holding(scalar)),
  ...each("internal.member_3", key, small, holding(small)),
  ...each("array.concat", list, list),
  ...each("array.reverse array.flatten", list),
  ...each("array.slice", list, small, small),
  ...each(
    "object.get",
    oneof(tree, objectOf(key, scalar)),
    oneof(key, array(oneof(name, fc.nat(2)), { maxLength: 3 })),
    scalar,
  ),
  ...each("object.keys", objectOf(key, scalar)),
  ...each("object.filter object.remove", objectOf(key, scalar), keys),
  ...each("object.union", tree, tree),
  ...each("object.union_n", array(tree, { maxLength: 4 })),
  ["object.subset", oneof(tuple(tree, tree), tuple(collection(fc.nat(2)), collection(fc.nat(2))))],
  ...each("graph.reachable", objectOf(name, collection(words("a b c d"))), collection(words("a b d"))),
  ...each("contains startswith endswith trim_prefix trim_suffix indexof indexof_n split strings.count", text, short),
  ...each("trim trim_left trim_right", text, text),
  ...each("lower upper trim_space strings.reverse glob.quote_meta urlquery.encode", oneof(text, glob)),
  ...each(
    "base64.encode base64url.encode base64url.encode_no_pad hex.encode crypto.md5 crypto.sha1 crypto.sha256",
    text,
  ),
  ...each("concat", short, collection(text)),
  ...each("replace", text, short, oneof(short, pick("$&"))),
  ...each("strings.replace_n", objectOf(short, short), text),
  ...each("substring", text, small, small),
  ...each(
    "strings.any_prefix_match strings.any_suffix_match",
    oneof(text, collection(text)),
    oneof(short, collection(short)),
  ),
  ...each("sprintf", format, array(oneof(value, number, small, text), { maxLength: 3 })),
  ...each("regex.is_valid", regex),
  ...each("regex.match regex.split", regex, text),
  ...each("regex.find_n regex.find_all_string_submatch_n", regex, text, integer({ min: -1, max: 3 })),
  ...each("regex.replace", text, regex, glued(words("x $1 $2 $0 ${1} $n ${m} $1x $$ $ ${ $01 \\1"), 3)),
  ...each(
    "regex.template_match",
    joined(pick("urn:"), glued(words("a b . {a+} {.*} {a|b} {a{2}} {(} { }"), 3)),
    joined(pick("urn:"), glued(words("a b ."), 3)),
    pick("{"),
    pick("}"),
  ),
  ["glob.match", globCase],
  ...each("time.date time.clock time.weekday", instant),
  ...each(
    "time.format",
    oneof(
      instant,
      tuple(nanoseconds, zone, layout(layoutField.filter((one) => one !== "MST"))),
      tuple(nanoseconds, pick("UTC"), oneof(layout(layoutField), words("UnixDate RFC822 RFC850 RFC1123"))),
    ),
  ),
  ...each(
    "time.add_date",
    instant,
    mostly(small, pick(400)),
    integer({ min: -14, max: 14 }),
    oneof(integer({ min: -1, max: 1 }), integer({ min: -400, max: 400 })),
  ),
  ...each("time.diff", instant, instant),
  ["time.parse_ns", oneof(layoutCase, tuple(words("RFC3339 RFC3339Nano 2006-01-02"), rfc3339))],
  ...each("time.parse_rfc3339_ns", rfc3339),
  ...each(
    "time.parse_duration_ns",
    damaged(
      joined(maybe(words("+ -")), glued(joined(amount, mostly(words("ns us µs ms s m h d w y"), pick("", "H"))), 3)),
    ),
  ),
  ...each(
    "units.parse units.parse_bytes",
    damaged(joined(signed, maybe(words("k K m M G Ki mi Gi KB MiB gb TiB P E Ei eb b B x"))), pick('"', " ", "-", ".")),
  ),
  ...each("semver.is_valid", version),
  ...each("semver.compare", comparableVersion, comparableVersion),
  ...each("net.cidr_is_valid", cidr),
  ...each("net.cidr_contains", cidr, oneof(damaged(address), cidr)),
  ...each("net.cidr_intersects", cidr, cidr),
  ...each("net.cidr_contains_matches", ranges(joined(v4, words("/8 /16 /24"))), ranges(mostly(v4, cidr))),
  ...each("net.cidr_expand", narrow),
  // OPA can crash on a bare address or a ::ffff: block that overlaps another.
  ...each(
    "net.cidr_merge",
    oneof(
      collection(
        oneof(
          joined(v4, words("/16 /23 /24 /25 /30 /32")),
          joined(words("2001:db8::1 2001:db8::2 2001:db9:: fe80::1"), words("/32 /64 /127 /128")),
        ),
      ),
      tuple(oneof(cidr, address)),
    ),
  ),
  ...each("base64.decode base64.is_valid", encoded("base64")),
  ...each("base64url.decode", oneof(encoded("base64url"), encoded("base64"))),
  ...each("hex.decode", encoded("hex")),
  ...each("urlquery.decode urlquery.decode_object", query),
  ...each("urlquery.encode_object", objectOf(text, oneof(text, collection(text)))),
  ...each("json.is_valid json.unmarshal", json),
]);

/** The same, but sometimes with one operand of any type. */
export function operandsOf(builtin) {
  const meant = OPERANDS[builtin];
  // OPA keeps templates and regular expressions in one cache, so a text used as both answers by which came first.
  if (builtin === "regex.template_match") return meant;
  return mostly(
    meant,
    tuple(meant, fc.nat(), value).map(([operands, at, other]) => operands.with(at % operands.length, other)),
  );
}
