import { describe, expect, test } from "vitest";
import { analyzePath, analyzeUrl } from "../../src/analysis/analyze.js";
import { canonicalHost } from "../../src/analysis/destinations.js";
import { accesses, analyze, destinations, surroundings, unknownKinds } from "./support.js";

const workspace = {
  files: { ".env": "", "README.md": "", "src/lib/a.ts": "" },
  links: { notes: ".env", etc: "/etc", lib: "src/lib", loop: "loop", dangling: "/outside/new" },
};

describe("paths are canonical", () => {
  test.each([
    ["cat ./src//../.env", ["read /ws/.env"]],
    ["cat ../../../x", ["read /x"]],
    ["cat notes etc/passwd", ["read /ws/.env", "read /etc/passwd"]],
    ["cat lib/../x", ["read /ws/src/x"]],
    ["cat gone/x/../../notes", ["read /ws/.env"]],
    ["cd lib; cd ..; cat x", ["read /ws/x"]],
    ["cat loop", ["read /ws/loop"]],
    ["cat ../proc/self/cwd/notes /proc/1/root/etc/x", ["read /ws/.env", "read /etc/x"]],
    ["echo > dangling", ["write /outside/new"]],
    ["rm notes", ["delete /ws/notes"]],
    [
      "a < i > o >> p 2> e &> b >| c >& d 3<> rw",
      ["read /ws/i", ..."o p e b c d".split(" ").map((name) => `write /ws/${name}`), "read /ws/rw", "write /ws/rw"],
    ],
    ["{ a; } > out; > empty; echo $(< in)", ["write /ws/out", "write /ws/empty", "read /ws/in"]],
    ["a 2>&1 >&2 <&- 3>&1- > /dev/null < /dev/stdin 2> /dev/fd/1", []],
    ["a > /dev/null/../sda", ["write /dev/sda"]],
  ])("%j", (text, expected) => {
    expect(accesses(analyze(text, workspace))).toEqual(expected);
  });
});

test("a path through a link keeps its written form too", () => {
  expect(analyze("cat notes", workspace).files).toEqual([
    { path: "/ws/.env", access: "read", written: "/ws/notes", command: 0, span: [4, 9] },
  ]);
});

test("a link that the command makes is followed, and does not hide the one it may replace", () => {
  const lastReads = (text) => {
    const { files, commands } = analyze(text, workspace);
    return files.filter(({ command }) => command === commands.length - 1).map(({ path }) => path);
  };
  expect(lastReads("ln -s .env new; cat new")).toEqual(["/ws/.env"]);
  expect(lastReads("a && ln -sf README.md notes; cat notes")).toContain("/ws/.env");
});

test("a file tool's path is resolved in the same way", () => {
  const where = surroundings(workspace);
  expect(accesses(analyzePath("notes", ["read", "write"], where))).toEqual(["read /ws/.env", "write /ws/.env"]);
  expect(analyzePath("~/x", ["read"], where, true).files).toEqual([
    { path: "/home/agent/x", access: "read", recursive: true },
  ]);
});

describe("destinations are canonical", () => {
  test.each([
    ["https://EXAMPLE.com./a", ["example.com:443"]],
    ["http://bücher.example", ["xn--bcher-kva.example:80"]],
    ["https://ｅxample。com", ["example.com:443"]],
    ["https://good.example:pw@evil.example:8443/", ["evil.example:8443"]],
    ["https://evil.example#@good.example", ["evil.example:443"]],
    ["https://evil.example\\@good.example/", ["good.example:443", "evil.example:443"]],
    ["https://ex%61mple.com:0443", ["example.com:443"]],
    ["http://[0:0::1]:81/", ["::1:81"]],
  ])("%s", (url, expected) => {
    expect(destinations(analyzeUrl(url, surroundings()))).toEqual(expected);
    expect(destinations(analyze(`curl '${url}'`))).toEqual(expected);
  });

  test.each([
    "192.0.2.1",
    "3221225985",
    "0xc0000201",
    "0300.0.02.1",
    "192.0.513",
    "192.0.2.1.",
    "[::ffff:192.0.2.1]",
    "::FFFF:c000:201",
  ])("%s is 192.0.2.1", (spelling) => expect(canonicalHost(spelling)).toBe("192.0.2.1"));

  test.each([
    ["git clone git@GitHub.com:a/b.git", ["github.com:22"]],
    ["exec 3<> /dev/tcp/Example.com/80", ["example.com:80"]],
    ["h=0xc0000201; echo > /dev/udp/$h/53", ["192.0.2.1:53"]],
    ["cat < /dev/tcp/example.com/http", ["example.com:0"]],
  ])("%j", (text, expected) => {
    expect(destinations(analyze(text))).toEqual(expected);
  });
});

test("an unknown host is reported", () => {
  expect(unknownKinds(analyze("echo > /dev/tcp/$h/80"))).toEqual(["host"]);
});

test("loopback is the sandbox's own for a command, and the host's for a fetch", () => {
  expect(analyze("curl http://127.1:3000").network).toMatchObject([{ host: "127.0.0.1", ip: true, inside: true }]);
  expect(analyzeUrl("http://localhost", surroundings()).network).toEqual([{ host: "localhost", port: 80 }]);
});

test.each([" https://example.com", "https:example.com", "https://exam\tple.com", "https:\\\\example.com"])(
  "a fetch of %j goes where fetch would take it",
  (url) => expect(destinations(analyzeUrl(url, surroundings()))).toEqual(["example.com:443"]),
);

test.each(["file:///etc/passwd", "example.com", "https://", "https://example.com:99999"])(
  "a fetch of %j is refused",
  (url) => expect(unknownKinds(analyzeUrl(url, surroundings()))).toEqual(["syntax"]),
);

describe("what feeds what", () => {
  test.each([
    ["a | b | c", "a>b b>c"],
    ["a || b; a && c", ""],
    ["{ a; b; } | (c; d)", "a>c a>d b>c b>d"],
    ["f() { a; }; f | b", "f>b a>b"],
    ['b "$(a)" <(c)', "a>b c>b"],
    ["a > >(b)", "a>b"],
    ["b < <(a)", "a>b"],
    ["a | sh < /dev/stdin", "a>sh"],
    ['x=$(a); sh <<< "$x"', "a>sh"],
    ['eval "$(a)"', "a>eval"],
    ["source <(a)", "a>source"],
    ['a | while read l; do eval "$l"; done', "a>read a>eval read>eval"],
    ["a > x; sh x", "a>sh"],
  ])("%j", (text, expected) => {
    const { commands } = analyze(text);
    const edges = commands.flatMap(({ program, feeds = [] }) =>
      feeds.map((to) => `${program}>${commands[to].program}`),
    );
    expect(edges.join(" ")).toBe(expected);
  });
});

describe("each fact has its place in the source", () => {
  test.each([
    ["echo 😀 && X=1 cat  'é f' > o", ["echo 😀", "cat  'é f'", "'é f'", "o"]],
    ['a "$(cat x)"', ["cat x", 'a "$(cat x)"', "x"]],
    ["a <<E\n$(cat x)\nE", ["cat x", "a", "x"]],
    ["f() { cat x; }; f", ["f", "cat x", "x"]],
    ["cat {x,y}", ["cat {x,y}", "{x,y}", "{x,y}"]],
    ["eval 'cat x'", ["eval 'cat x'", "'cat x'", "'cat x'"]],
    ["a > /dev/tcp/example.com/1", ["a", "/dev/tcp/example.com/1"]],
  ])("%j", (text, expected) => {
    const { commands, files, network } = analyze(text);
    expect([...commands, ...files, ...network].map(({ span }) => text.slice(...span))).toEqual(expected);
  });
});
