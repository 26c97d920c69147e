import { type CanonicalHost, type Endpoint, splitAuthority } from "./connection.js";
import type { Header } from "./headers.js";
import { createSwapper, type Swap } from "./swaps.js";

export interface Credential {
  placeholder: string;
  secret: string;
  /** `host`, `host:port`, `*.suffix` or `*.suffix:port`. Without a port, any port. */
  hosts: string[];
}

/** Anything shorter turns up in responses by chance, and hiding it would damage them. */
const TOKEN = /^[ -~]{8,}$/;
const BASIC = /^(basic +)([\w+/-]+=*)$/i;

const toBase64 = (text: string): string => Buffer.from(text, "latin1").toString("base64");

function hostMatcher(canonicalHost: CanonicalHost, pattern: string): (endpoint: Endpoint) => boolean {
  const { host: text, port } = splitAuthority(pattern);
  const isWildcard = text.startsWith("*.");
  const name = canonicalHost(isWildcard ? text.slice(2) : text);
  if (name === undefined) throw new Error(`Cannot bind a credential to "${pattern}": use host, host:port or *.suffix`);
  return ({ host, port: actual }) =>
    (port ?? actual) === actual && (isWildcard ? host.endsWith(`.${name}`) : host === name);
}

/** Checks the credentials, and gives the function that finds those bound to an endpoint. */
export function bindCredentials(canonicalHost: CanonicalHost, credentials: Credential[]) {
  const bound = credentials.map((credential) => {
    if (!TOKEN.test(credential.secret) || !TOKEN.test(credential.placeholder)) {
      const rule = "its secret and placeholder must each be 8 or more printable ASCII characters";
      throw new Error(`Cannot use the credential for ${credential.hosts.join(", ")}: ${rule}`);
    }
    return { credential, matchers: credential.hosts.map((pattern) => hostMatcher(canonicalHost, pattern)) };
  });
  return (endpoint: Endpoint): Credential[] =>
    bound.filter(({ matchers }) => matchers.some((matches) => matches(endpoint))).map(({ credential }) => credential);
}

/** Puts the secrets in. `undo` maps each new Basic login back to the one that the client sent. */
export function inject(credentials: Credential[], headers: Header[]): { headers: Header[]; undo: Swap[] } {
  const swapper = createSwapper(credentials.map(({ placeholder, secret }) => [placeholder, secret]));
  const undo: Swap[] = [];

  function withSecrets(value: string): string {
    const [, scheme = "", encoded = ""] = BASIC.exec(value) ?? [];
    const login = Buffer.from(encoded, "base64").toString("latin1");
    const real = swapper.text(login);
    if (real === login) return swapper.text(value);
    undo.push([toBase64(real), encoded]);
    return scheme + toBase64(real);
  }

  return { headers: headers.map(([name, value]) => [name, withSecrets(value)]), undo };
}

/** The base64 characters that `text` alone determines when `offset` other bytes come before it. */
function base64Core(text: string, offset: number): string {
  const encoded = toBase64("\0".repeat(offset) + text);
  return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + text.length) * 4) / 3));
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

const SPELLINGS: ((text: string) => string)[] = [
  encodeURIComponent,
  inJson,
  (text) => inJson(text).replaceAll("/", "\\/"),
  ...[0, 1, 2].map((offset) => (text: string) => base64Core(text, offset)),
  (text) => text,
];

/** The ways in which a server commonly repeats a secret, each with the placeholder spelt the same way. */
export function disguises({ secret, placeholder }: Pick<Credential, "secret" | "placeholder">): Swap[] {
  return SPELLINGS.map((spell) => [spell(secret), spell(placeholder)]);
}
