import { quote } from "shell-quote";
import { createGateway, type GatewayOptions } from "../gateway/gateway.js";
import type { Session } from "../gateway/session.js";
import type { GatewayFlags } from "./options.js";

const KEYWORD = /^(?:if|then|elif|else|fi|for|in|do|done|while|until|case|esac|select|function|coproc|time)$/;

export function gatewayOptions({ policy, policyKey, sandbox: type, image, runtime }: GatewayFlags): GatewayOptions {
  return { policy, policyKey, sandbox: { type, image, runtime } };
}

export async function withSession<T>(
  flags: GatewayFlags,
  options: GatewayOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const gateway = await createGateway({ ...gatewayOptions(flags), ...options });
  try {
    return await work(await gateway.openSession({ workspace: flags.workspace }));
  } finally {
    await gateway.close();
  }
}

/** The shell text of `-c TEXT` or of `-- ARGV`. */
export function commandOf(text: string | undefined, argv: readonly string[]): string {
  if ((text === undefined) === (argv.length === 0)) throw new Error("give the command either with -c TEXT or after --");
  return text ?? (KEYWORD.test(argv[0] ?? "") ? "\\" : "") + quote(argv);
}
