import { existsSync, readFileSync, statSync } from "node:fs";
import type { Secret } from "./redactor.js";

const LARGEST_FILE = 1 << 20;

/** A line of an INI, TOML or YAML file that sets one of these keys. */
const setting = (keys: string): RegExp =>
  new RegExp(`^(?:[^#;\\s]*:)?[ \\t]*(?:${keys})[ \\t]*[=:][ \\t]*["']?([^\\s"']+)`, "gim");

interface CredentialFile {
  name: string;
  paths: (string | undefined)[];
  /** The first group of each match is a credential. */
  pattern: RegExp;
}

function credentialFiles(env: NodeJS.ProcessEnv, home: string): CredentialFile[] {
  const config = env.XDG_CONFIG_HOME || `${home}/.config`;
  const inFolder = (folder: string | undefined, file: string): string | undefined => folder && `${folder}/${file}`;
  return [
    {
      name: "aws-credentials",
      paths: [`${home}/.aws/credentials`, env.AWS_SHARED_CREDENTIALS_FILE],
      pattern: setting("aws_secret_access_key|aws_session_token"),
    },
    {
      name: "npmrc",
      paths: [`${home}/.npmrc`, env.NPM_CONFIG_USERCONFIG],
      pattern: setting("_authToken|_auth|_password"),
    },
    { name: "netrc", paths: [`${home}/.netrc`, env.NETRC], pattern: /(?:^|\s)password\s+"?((?<=")[^"]+|\S+)/g },
    {
      name: "git-credentials",
      paths: [`${home}/.git-credentials`, `${config}/git/credentials`],
      pattern: /^(\w+:\/\/\S+)/gm,
    },
    {
      name: "gh-hosts",
      paths: [`${config}/gh/hosts.yml`, inFolder(env.GH_CONFIG_DIR, "hosts.yml")],
      pattern: setting("oauth_token"),
    },
    {
      name: "docker-config",
      paths: [`${home}/.docker/config.json`, inFolder(env.DOCKER_CONFIG, "config.json")],
      pattern: /"(?:auth|identitytoken|registrytoken|password)"\s*:\s*"([^"]+)"/g,
    },
    { name: "pypirc", paths: [`${home}/.pypirc`], pattern: setting("password") },
    { name: "cargo-credentials", paths: [`${home}/.cargo/credentials.toml`], pattern: setting("token") },
  ];
}

/**
 * The text without a byte order mark. Only a regular file is opened, since a pipe would block. What this user cannot
 * read, no command of theirs can.
 */
function readIfPossible(path: string): string {
  try {
    const stats = existsSync(path) ? statSync(path) : undefined;
    return stats?.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path, "utf8").trimStart() : "";
  } catch {
    return "";
  }
}

/** The credential settings of common tools, as they are written in their files. */
export function readCredentialFiles(env: NodeJS.ProcessEnv, home: string): Secret[] {
  return credentialFiles(env, home).flatMap(({ name, paths, pattern }) =>
    paths.flatMap((path) => {
      const content = path && readIfPossible(path);
      return content ? Array.from(content.matchAll(pattern), ([, value = ""]) => ({ name, value })) : [];
    }),
  );
}
