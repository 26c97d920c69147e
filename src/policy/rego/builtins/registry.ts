import type { Builtin, Builtins } from "./operands.js";

export const HOST_PREFIX = "gvagent.";

interface Group {
  names: string[];
  load(): Promise<{ create(): Builtins }>;
}

const words = (list: string) => list.split(/\s+/);

/** The built-ins that the wasm module lacks or gets wrong. A group's code loads only if the rules call into it. */
const GROUPS: Group[] = [
  { names: words(`sprintf`), load: () => import("./sprintf.js") },
  {
    names: words(`plus minus mul div rem abs round ceil floor sum product to_number format_int numbers.range
      numbers.range_step bits.and bits.or bits.xor bits.negate bits.lsh bits.rsh`),
    load: () => import("./numbers.js"),
  },
  {
    names: words(`concat indexof indexof_n lower upper replace split substring trim trim_left trim_right trim_space
      strings.any_prefix_match strings.any_suffix_match strings.count strings.replace_n strings.reverse`),
    load: () => import("./strings.js"),
  },
  {
    names: words(`regex.is_valid regex.match regex.find_n regex.find_all_string_submatch_n regex.replace regex.split
      regex.template_match`),
    load: () => import("./regex.js"),
  },
  { names: words(`glob.match glob.quote_meta`), load: () => import("./glob.js") },
  {
    names: words(`time.parse_ns time.parse_rfc3339_ns time.parse_duration_ns time.date time.clock time.weekday
      time.format time.add_date time.diff`),
    load: () => import("./time.js"),
  },
  { names: words(`units.parse units.parse_bytes`), load: () => import("./units.js") },
  { names: words(`semver.is_valid semver.compare`), load: () => import("./semver.js") },
  {
    names: words(`net.cidr_is_valid net.cidr_contains net.cidr_intersects net.cidr_contains_matches net.cidr_expand
      net.cidr_merge`),
    load: () => import("./cidr.js"),
  },
  {
    names: words(`base64.encode base64.decode base64.is_valid base64url.encode base64url.encode_no_pad
      base64url.decode hex.encode hex.decode urlquery.encode urlquery.decode urlquery.encode_object
      urlquery.decode_object crypto.md5 crypto.sha1 crypto.sha256`),
    load: () => import("./encodings.js"),
  },
  { names: words("min object.subset object.union_n"), load: () => import("./collections.js") },
  { names: words(`json.is_valid json.marshal json.unmarshal`), load: () => import("./json.js") },
];

export const HOSTED: readonly string[] = GROUPS.flatMap(({ names }) => names);

/** Loads the built-ins that a module names. Each call of the result gives a look-up with empty caches. */
export async function loadBuiltins(called: string[]): Promise<() => (name: string) => Builtin> {
  const missing = called.find((name) => !HOSTED.some((hosted) => HOST_PREFIX + hosted === name));
  if (missing) throw new Error(`load Rego: this version of gvagent has no built-in ${missing}; build the policy again`);
  const needed = GROUPS.filter(({ names }) => names.some((name) => called.includes(HOST_PREFIX + name)));
  const groups = await Promise.all(needed.map(({ load }) => load()));
  return () => {
    const entries = groups.flatMap(({ create }) => Object.entries(create()));
    const table = new Map(entries.map(([name, builtin]) => [HOST_PREFIX + name, builtin]));
    return (name) => table.get(name) as Builtin;
  };
}
