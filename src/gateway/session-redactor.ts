import { homedir } from "node:os";
import { hostCredentials } from "../redaction/host-credentials.js";
import { createRedactor, type Redactor } from "../redaction/redactor.js";

/** Hides the secrets among `variables`, and all that the gateway's redactor does. */
export function sessionRedactor(gateway: Redactor, variables: Record<string, string> = {}): Redactor {
  if (Object.keys(variables).length === 0) return gateway;
  const own = createRedactor(hostCredentials(variables, homedir()));
  return {
    text: (text) => own.text(gateway.text(text)),
    value: (value) => own.value(gateway.value(value)),
    stream() {
      const [first, second] = [gateway.stream(), own.stream()];
      return {
        push: (chunk) => second.push(first.push(chunk)),
        pause: () => Buffer.concat([second.push(first.pause()), second.pause()]),
        end: () => Buffer.concat([second.push(first.end()), second.end()]),
      };
    },
  };
}
