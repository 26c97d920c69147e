import { type Format, patternFormat } from "./format.js";

/** What joins a name to its value in a header, JSON (escaped too), YAML, an INI file, a shell or source code. */
const IS = `[\\\\"'\\]]{0,4}[ \\t]{0,32}[:=,> ]{1,2}[ \\t]{0,32}[\\\\"'\`]{0,4}`;

// A password holds no character that ends a URL's authority or a shell word, so hiding it changes neither.
const URL_USER = "(?:\\[REDACTED:|[\\w.~%!$*+={}\\[\\]@-]){0,256}";
const URL_PASSWORD = "[\\w.~%!*+=^-][\\w.~%!$*+=^:@-]{0,1024}";

const STAND_IN_WORD =
  /^(?:(?:my|your|some|the|db|user|test|url)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token|(?:api[-_]?)?key)|test|example|changeme|foo|bar|baz|x-oauth-basic|.{1,3}|x+|[*.]+)$/i;
const CAMEL_CASE = /^[a-z]*(?:[A-Z][a-z]{2,})+$|^X+$/;
const VARIABLE = /^(?:[A-Z]+(?:_[A-Z]+)+|%\w+%)$/;

/** Where a file extension or the next part of a path begins. */
const PATH_REST = /[/.](?:[a-z]{3,}(?![\w+=-])|[a-z]{1,2}$|$)|\/\./;

/** Whether a URL's password is one that examples and templates use. */
export function isStandInPassword(password: string, user: string): boolean {
  return password === user || STAND_IN_WORD.test(password) || VARIABLE.test(password);
}

/** Names change between letters and digits or between cases now and then; generated text does so all the time. */
function looksGenerated(text: string): boolean {
  const changes = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes * 6 >= text.length || (/\d{3}|\d\D+\d\D+\d/.test(text) && /[a-z]/i.test(text));
}

function measureGenerated(secret: string): number {
  const rest = secret.slice(16).search(PATH_REST);
  const token = rest < 0 ? secret : secret.slice(0, 16 + rest);
  return looksGenerated(token) ? token.length : 0;
}

function measureBasic(secret: string): number {
  const length = measureGenerated(secret) || secret.length;
  const decoded = Buffer.from(secret.slice(0, length), "base64").toString();
  return /^[^\p{Cc}\ufffd]*$/u.test(decoded.slice(0, -1)) && decoded.includes(":") ? length : 0;
}

/** Secrets that only the text before them gives away. */
export function labelledFormats(): Format[] {
  return [
    patternFormat({
      type: "url-password",
      triggers: ["://"],
      label: `://${URL_USER}:`,
      secret: URL_PASSWORD,
      after: "@",
      measure: (password, label) => (isStandInPassword(password, label.slice(3, -1)) ? 0 : password.length),
    }),
    patternFormat({
      type: "auth-header",
      triggers: ["authorization"],
      label: `authorization${IS}basic {1,8}`,
      secret: "[a-z0-9+/]{6,4096}={0,2}",
      measure: measureBasic,
    }),
    patternFormat({
      type: "auth-header",
      triggers: ["authorization"],
      label: `authorization${IS}(?:bearer|token|basic|bot|apikey|negotiate) {1,8}`,
      secret: "[\\w.~+/-]{12,16384}={0,2}",
      measure: measureGenerated,
    }),
    patternFormat({
      type: "api-key",
      triggers: ["x-api-key", "private-token", "_authtoken"],
      label: `(?:x-api-key|private-token|_authtoken)${IS}`,
      secret: "[\\w+-]{20,4096}={0,2}",
      measure: measureGenerated,
    }),
    patternFormat({
      type: "aws-secret-key",
      triggers: ["secret_access", "secret-access", "secret access", "secretaccess", "aws_secret_key"],
      label: `(?:secret[_ -]?access[_ -]?key|aws_secret_key)${IS}`,
      secret: "[a-z0-9+/]{40}(?![a-z0-9+])",
      measure: (key) => (/[A-Z]/.test(key) && !CAMEL_CASE.test(key) ? key.length : 0),
    }),
    patternFormat({
      type: "aws-session-token",
      triggers: ["session_token", "sessiontoken"],
      label: `session_?token${IS}`,
      secret: "[a-z0-9+/]{100,4096}={0,2}",
      measure: (token) => (looksGenerated(token) ? token.length : 0),
    }),
    patternFormat({
      type: "azure-key",
      triggers: ["accountkey="],
      label: "accountkey=",
      secret: "[a-z0-9+/]{86}==",
      measure: (key) => key.length,
    }),
    patternFormat({
      type: "slack-webhook",
      triggers: ["hooks.slack.com/"],
      label: "hooks\\.slack\\.com/services/\\w{8,16}/\\w{8,16}/",
      secret: "[a-z0-9]{24,64}",
      measure: (key) => (/^x+$/i.test(key) ? 0 : key.length),
    }),
  ];
}
