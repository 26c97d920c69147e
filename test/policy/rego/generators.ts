// Values for the comparison with OPA. JSON has no sets or long numbers, so they travel as {set} and {number}.
import fc from "fast-check";

const { constantFrom: pick, oneof, tuple, array, integer } = fc;
export const words = (list) => pick(...list.split(" "));
export const glued = (piece, maxLength) => array(piece, { maxLength }).map((pieces) => pieces.join(""));
export const joined = (...parts) => tuple(...parts).map((pieces) => pieces.join(""));
export const mostly = (usual, rare) => oneof({ arbitrary: usual, weight: 7 }, rare);
export const maybe = (piece) => oneof(pick(""), piece);
export const numeral = (digits) => digits.map((number) => ({ number: String(number) }));
export const setOf = (member, maxLength = 5) => array(member, { maxLength }).map((set) => ({ set }));
export const objectOf = (key, value) =>
  fc
    .uniqueArray(tuple(key, value), { maxLength: 4, selector: ([one]) => JSON.stringify(one) })
    .map((pairs) => ({ pairs }));
export const collection = (member) => oneof(array(member, { maxLength: 5 }), setOf(member));

/** Sometimes changes, drops or adds one character. */
export const damaged = (valid, extra = words("0 9 . : - + / x Z e _")) =>
  mostly(
    valid,
    tuple(valid, fc.nat(), maybe(extra), fc.nat(1)).map(([whole, place, added, dropped]) =>
      Array.from(whole)
        .toSpliced(place % (whole.length + 1), dropped, added)
        .join(""),
    ),
  );

const unusual = pick(..."AZ /.,-_%+=&;<>\"'`\\\n\t\r\0\x01\x7f\x85\xa0éÉßİıΣǅᾀᾳ日\u2028\ufeff\ufffd\uffff😀𐐀");
export const short = glued(words("a b a b é 😀"), 2);
export const text = glued(oneof(words("a b a b ab é 😀"), unusual), 7);
export const small = integer({ min: -3, max: 9 });
export const whole = oneof(
  small,
  integer(),
  numeral(fc.bigInt(-(2n ** 64n), 2n ** 64n)),
  numeral(fc.bigInt(-(2n ** 90n), 2n ** 90n)),
);
export const fractional = oneof(
  integer({ min: -9999, max: 9999 }).map((cents) => cents / 100),
  fc.double({ min: -1e9, max: 1e9, noNaN: true }).map((value) => (Math.abs(value) < 1e-30 ? 0.5 : value)),
  numeral(words("1.0 2.50 1e3 1E-7 1e21 1.5e300 -0.5 2.5 1234567.5 100000000000000000000.5")),
);
export const number = oneof(whole, fractional);
const plainNumber = oneof(small, pick(0.5, -2.25, 1000));
export const key = oneof(words("a b c é 😀 \uffff"), small);
export const scalar = oneof(pick(null, true, false), plainNumber, short, text);
export const holding = (item) => oneof(item, collection(item), objectOf(key, item));
export const value = holding(holding(scalar));
export const name = words("a b c");
export const tree = objectOf(
  name,
  oneof(small, objectOf(name, oneof(small, setOf(small))), array(small, { maxLength: 3 })),
);
export const set = setOf(holding(oneof(small, short)));
export const list = array(holding(scalar), { maxLength: 5 });
export const keys = oneof(collection(key), objectOf(key, small));

export const regex = glued(
  oneof(
    words(
      "a b a b é 😀 . a* b+ a? .* .*? (a) (b*) (a|ab) (?P<n>.) (?<m>b)? [ab] [^a] \\w \\W \\s \\d \\b \\B ^ $ | a{2} a{1,2}",
    ),
    words("(?i) (?s) (?m) (?U) \\pL \\p{Lu} \\PL \\p{Greek} [[:alpha:]] \\x41 \\x{e9} \\Qa.\\E \\A \\z \\. É ß \\n"),
    mostly(words("a b (.)"), words("( ) [ * \\ (?=a) (?<=a) \\1 a{1001} a** [b-a] \\C \\Z \\u0041 (?P<1>a) { \\pX")),
  ),
  4,
);
export const glob = glued(
  mostly(
    words("a b / . * ** ? * ** / a é [ab] [!a] [a-c] [!/] {a,b} {a,ab} {*.a,b} {a*,ab*} {a/**,b} {b,{a,?}}"),
    words("\\* \\ [ ] [] [!] [a-] [é-😀] [b-a] , } {a [a]"),
  ),
  6,
);
const path = glued(words("a b a b / / . é 😀 \n *"), 6);
/** A text that follows the pattern, so that matches are common. */
export const globCase = tuple(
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
export const format = glued(oneof(words("%v %s %d %q %v %s %d a é %% %[1]v %[2]s %[9]d %#x %#o %#q"), flagged), 3);

export const zone = mostly(
  words("UTC Europe/Berlin America/New_York Asia/Kolkata Australia/Lord_Howe America/St_Johns Etc/GMT+5 US/Pacific"),
  pick("", "Mars/Base", "europe/berlin", "+01:00", "utc", "PST"),
);
export const nanoseconds = oneof(
  numeral(fc.bigInt(0n, 2n ** 62n)),
  numeral(integer({ min: 0, max: 2e6 }).map((step) => BigInt(step) * 1_800_000_000_000n)),
  // Around the changes of the clocks in 2024.
  numeral(
    tuple(pick(1711846800, 1729990800, 1710054000, 1730613600), integer({ min: -60, max: 60 })).map(
      ([at, step]) => BigInt(at + step * 1800) * 10n ** 9n,
    ),
  ),
);
export const instant = oneof(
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
export const layoutField = pick(...Object.keys(FIELDS));
export const layout = (field) =>
  oneof(
    glued(joined(field, pick("", " ", "-", "T", "_")), 5),
    words("RFC3339 RFC3339Nano ANSIC RubyDate RFC822Z RFC1123Z"),
  );
export const layoutCase = array(
  tuple(
    layoutField.chain((field) => tuple(pick(field), words(FIELDS[field]))),
    pick(" ", " ", "/", "T", ""),
  ),
  { maxLength: 5 },
).map((parts) =>
  [0, 1].map((side) => ["2006 ", "2024 "][side] + parts.map(([pair, gap]) => pair[side] + gap).join("")),
);
export const rfc3339 = damaged(
  joined(
    fc
      .date({ min: new Date("1600-01-01"), max: new Date("2300-01-01"), noInvalidDate: true })
      .map((date) => date.toISOString().slice(0, 19)),
    maybe(words(".5 .123456789 ,25 .1234567891")),
    words("Z Z +02:00 -11:30 z"),
  ),
);
export const amount = words("0 1 15 007 1.5 .5 5. 0.001 1e3 2E-2 1.23456789012 9007199254740993 300000");
export const signed = joined(mostly(pick(""), words("+ -")), amount);

export const v4 = joined(
  words("10.0. 10.1. 192.168. 172.16. 0.0. 255.255."),
  words("0. 1. 2. 255."),
  words("0 1 4 128 255"),
);
export const address = oneof(
  v4,
  v4,
  joined(words("::ffff: ::FFFF: :: 64:ff9b::"), v4),
  words(":: ::1 fe80::1 fe80::1%eth0 2001:db8:: 2001:DB8:0:0:1::1 ::ffff:a00:1 ffff:: 1:2:3:4:5:6:7:: 010.0.0.1"),
);
export const cidr = damaged(
  address.chain((host) =>
    joined(
      pick(`${host}/`),
      host.includes(":") ? words("0 10 32 64 80 96 104 120 127 128 129") : words("0 8 16 23 24 24 25 30 32 33 08"),
    ),
  ),
);
export const narrow = oneof(
  joined(v4, words("/28 /30 /32 /33")),
  joined(words("::1 2001:db8::ff ::ffff:1.2.3.4 1:0:0:2:0:0:0:3"), words("/126 /128")),
);
export const ranges = (item) => oneof(item, collection(oneof(item, tuple(item, small))), objectOf(name, item));
export const version = damaged(
  joined(
    maybe(pick("v")),
    words("1.0.0 1.0.0 1.2.3 1.10.0 01.0.0 2.0 99999999999999999999.0.0"),
    maybe(words("-alpha -alpha.1 -alpha.beta -1 -2 -10 -01 -rc-1 -")),
    maybe(words("+b1 +a.b +")),
  ),
);
/** OPA never returns from comparing 1.0.0-1 with 1.0.0-01. */
export const comparableVersion = version.filter((one) => !/-(.*\.)?0\d/.test(one));
export const encoded = (encoding) =>
  damaged(
    text.map((one) => Buffer.from(one).toString(encoding)),
    pick("=", "\n", " ", "-", "!"),
  ).filter((one) => isUtf8(one, encoding));
const isUtf8 = (one, encoding) => Buffer.from(Buffer.from(one, encoding).toString()).equals(Buffer.from(one, encoding));
export const query = glued(words("a b a= b= = & & + %20 %41 %c3%a9 %2 %zz é ;"), 6).filter(
  (one) => !/%2[ab]/.test(one),
);
export const json = damaged(
  oneof(fc.json({ maxDepth: 2 }), pick('{"a":1,"a":2}', " [1.0, 12345678901234567890123] ", '"\\ud800"', "1 2", "")),
  pick('"', ",", " ", "]", "0"),
).filter((one) => !/[^\s,:[]null/.test(one));
