import { unescape as percentDecode } from "node:querystring";
import { readCredentialFiles } from "./credential-files.js";
import { isStandInPassword } from "./labelled-formats.js";
import type { Secret } from "./redactor.js";

// Names are looked up word by word, because compiling patterns for them would be most of this module's time.
const SECRET_WORDS = new Set("KEY PASS PAT AUTH AUTHORIZATION COOKIE".split(" "));
/** These count at the end of a word too, as in PGPASSWORD. */
const SECRET_ENDINGS = "SECRET SECRETS TOKEN PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS APIKEY".split(" ");
/** Last words of names that are about a secret and do not hold one. */
const ABOUT_WORDS = new Set([
  ..."FILE PATH DIR SOCK URL URI HOST DOMAIN ENDPOINT NAME USER USERNAME EMAIL".split(" "),
  ..."ID ARN TYPE METHOD MODE PREFIX REGION VERSION COMMAND CMD HELPER".split(" "),
]);

function namesSecret(variable: string): boolean {
  const name = variable.toUpperCase().replace(/\d+$/, "");
  const words = name.split("_");
  const isSecret =
    name.endsWith("_PWD") ||
    words.some((word) => SECRET_WORDS.has(word) || SECRET_ENDINGS.some((ending) => word.endsWith(ending)));
  if (!isSecret || ABOUT_WORDS.has(words.at(-1) ?? "")) return false;
  return (
    !words.includes("PUBLIC") && !words.includes("PUBLISHABLE") && name !== "GPG_KEY" && name !== "GIT_CONFIG_KEY_"
  );
}

const SHORTEST = 8;
const NUMBER = /^[\d.,_-]{1,19}$/;
const PLAIN_WORDS = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})(?:[-_ .](?:[a-z]{1,15}|[A-Z]{1,15})){0,2}$/;
const REFERENCE = /^\$\{|^\$[A-Z_]+$|^<.*>$/;
const PATH = /^(?:~|\.{1,2})?\/|^[\w./-]+\.(?:json|pem|key|p12|txt|ya?ml)$/;
/** One base64 key in 64 begins with a slash. */
const BASE64_KEY = /^(?=(?:[^A-Z]*[A-Z]){6})[A-Za-z0-9+/]{32,}={0,2}$/;
const USER_INFO = /:\/\/([^\s/:@]*)(?::([^\s/]*))?@/g;

/** Hiding a value hides it everywhere, so it must be unlikely to stand in ordinary text. */
function isDistinctive(value: string): boolean {
  if (value.length < SHORTEST || NUMBER.test(value) || PLAIN_WORDS.test(value) || REFERENCE.test(value)) return false;
  return !PATH.test(value) || BASE64_KEY.test(value);
}

/** Passwords, and tokens that stand in place of the user's name. */
function urlCredentials(value: string): string[] {
  return Array.from(value.matchAll(USER_INFO)).flatMap(([, user = "", password = ""]) => {
    if (password && !isStandInPassword(password, user)) return [password, percentDecode(password)];
    return /^\w{20,}$/.test(user) ? [user] : [];
  });
}

/** The password inside a base64 `user:password` pair, as npm and Docker store them. */
function encodedPassword(value: string): string[] {
  const password = /^[!-9;-~]+:([ -~]+)$/.exec(Buffer.from(value, "base64").toString("latin1"))?.[1];
  return password ? [password] : [];
}

/** The credentials in an environment and in the usual files under a home folder. */
export function hostCredentials(env: NodeJS.ProcessEnv, home: string): Secret[] {
  const nameByValue = new Map<string, string>();
  const add = (name: string, values: readonly string[]): void => {
    for (const value of values) if (!nameByValue.has(value) && isDistinctive(value)) nameByValue.set(value, name);
  };

  for (const [name, value = ""] of Object.entries(env)) {
    const hasUrl = value.includes("://");
    if (hasUrl) add(name, urlCredentials(value));
    // A URL is never hidden whole: that would hide its host from the policy.
    if (namesSecret(name) && !(hasUrl && /^[\w+]+:\/\//.test(value))) add(name, [value.trim()]);
  }
  for (const { name, value } of readCredentialFiles(env, home)) {
    add(name, value.includes("://") ? urlCredentials(value) : [value, ...encodedPassword(value)]);
  }
  return Array.from(nameByValue, ([value, name]) => ({ name, value }));
}
