import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostCredentials } from "../../src/redaction/host-credentials.js";
import { tempFolder } from "../support/folders.js";
import { AWS_SECRET, noise } from "./samples.js";

const secret = (seed) => noise(24, undefined, seed);

test.each(["GITHUB_TOKEN", "OPENAI_API_KEY", "PGPASSWORD", "MYSQL_PWD", "db_pass", "SECRET_KEY_BASE", "API_KEY2"])(
  "%s holds a secret",
  (name) => {
    expect(hostCredentials({ [name]: `${secret(name)}\n` }, tempFolder())).toEqual([{ name, value: secret(name) }]);
  },
);

test("a key that begins with a slash is not taken for a path", () => {
  const value = `/${AWS_SECRET.slice(1)}`;
  expect(hostCredentials({ AWS_SECRET_ACCESS_KEY: value }, tempFolder())).toEqual([
    { name: "AWS_SECRET_ACCESS_KEY", value },
  ]);
});

test("paths, switches, numbers, plain words and public values are no secrets", () => {
  const env = {
    GOOGLE_APPLICATION_CREDENTIALS: "/etc/keys/service-1.json",
    SSH_AUTH_SOCK: "/tmp/ssh-Xa81/agent.7",
    SSH_KEY: "~/.ssh/id_ed25519",
    USE_TOKEN: "true",
    TOKEN_LIMIT: "100000000",
    DB_PASSWORD: "postgres",
    AUTH_PROVIDER: "service-account",
    API_KEY: "a1b2",
    NPM_TOKEN: "${OTHER_TOKEN}",
    TOKEN_SERVER: "https://auth1.example.com/token",
    STRIPE_PUBLIC_KEY: secret(1),
    GIT_AUTHOR_DATE: "2020-01-01T00:00:00",
    KEYBOARD: secret(2),
    PWD: "/home/ada",
    DATABASE_URL: "postgres://postgres:postgres@localhost/app",
    UNSET_TOKEN: undefined,
  };
  expect(hostCredentials(env, tempFolder())).toEqual([]);
});

test("a URL gives its password, as written and decoded, or the token that stands as its user", () => {
  const env = { HTTPS_PROXY: "http://ada:s3cr%2Ft-pass@proxy:8080", REMOTE: `https://${secret(1)}@example.com/a.git` };
  expect(hostCredentials(env, tempFolder())).toEqual([
    { name: "HTTPS_PROXY", value: "s3cr%2Ft-pass" },
    { name: "HTTPS_PROXY", value: "s3cr/t-pass" },
    { name: "REMOTE", value: secret(1) },
  ]);
});

test("the usual files under home give their tokens", () => {
  const auth = btoa(`ada:${secret("docker")}`);
  const home = tempFolder({
    ".aws/credentials": `[default]\r\nregion = eu-west-1\r\naws_secret_access_key = ${AWS_SECRET}\r\n`,
    ".npmrc": `\ufeff//a.example/:_authToken=${secret("npm")}\n//b.example/:_authToken=\${NPM_TOKEN}\n`,
    ".netrc": `machine a login ada password ${secret("netrc")}\nmachine b\n  password "with 1 space!"\n`,
    ".git-credentials": `https://ada:${secret("git")}@example.com\n`,
    ".config/gh/hosts.yml": `example.com:\n    user: ada\n    oauth_token: ${secret("gh")}\n`,
    ".docker/config.json": JSON.stringify({ auths: { "example.com": { auth } } }),
    ".pypirc": `[pypi]\npassword = ${secret("pypi")}\n`,
    ".cargo/credentials.toml": `[registry]\ntoken = "${secret("cargo")}"\n`,
  });
  expect(hostCredentials({}, home)).toEqual([
    { name: "aws-credentials", value: AWS_SECRET },
    { name: "npmrc", value: secret("npm") },
    { name: "netrc", value: secret("netrc") },
    { name: "netrc", value: "with 1 space!" },
    { name: "git-credentials", value: secret("git") },
    { name: "gh-hosts", value: secret("gh") },
    { name: "docker-config", value: auth },
    { name: "docker-config", value: secret("docker") },
    { name: "pypirc", value: secret("pypi") },
    { name: "cargo-credentials", value: secret("cargo") },
  ]);
});

test("a file is found where the environment has moved it", () => {
  const folder = tempFolder({ "hosts.yml": `a:\n  oauth_token: ${secret("gh")}\n` });
  expect(hostCredentials({ GH_CONFIG_DIR: folder }, tempFolder())).toEqual([{ name: "gh-hosts", value: secret("gh") }]);
});

test("a pipe, a folder or a file in the wrong place is passed over", () => {
  const home = tempFolder({ ".aws": "", ".npmrc/file": "" });
  execFileSync("mkfifo", [join(home, ".netrc")]);
  expect(hostCredentials({}, home)).toEqual([]);
});
