import { dropStart, type Field, knownStart } from "../../field.js";
import { addUse, operandsOf } from "../arguments.js";
import type { Role } from "../entry.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";

const SOCAT_ADDRESSES: readonly [RegExp, Role][] = [
  [/^(?:(?:tcp|udp|sctp|dtls)[46]?(?:-(?:connect|sendto|datagram))?|openssl(?:-connect)?|ssl):/i, "host"],
  [/^(?:exec|system|shell):/i, "script"],
  [/^(?:open|file|gopen|creat|create|pipe|unix(?:-connect|-client)?):|^(?=[^:,]*\/)/i, "edit"],
];

function addAddress(address: Field, run: Run): void {
  if (address.unknown?.prefix === "" || /^(?:socks|proxy)/i.test(address.text) || address.text.includes("!!"))
    reportUnknown("host", address, "the address is not certain", run);
  for (const [start, role] of SOCAT_ADDRESSES) {
    const found = start.exec(knownStart(address));
    if (!found) continue;
    const value = dropStart(address, found[0].length);
    const text = (value.text.split(",", 1)[0] ?? "").replace(/^(["'])(.*)\1$/, "$2");
    addUse(run.parsed, role, { ...value, text });
    return;
  }
}

export const socat: Quirk = {
  infer(run) {
    for (const { field } of operandsOf(run.parsed)) addAddress(field, run);
  },
};

/** A look-up carries the name to that domain's servers. Record types and `+options` are not names. */
export const lookup: Quirk = {
  infer({ parsed }) {
    for (const use of operandsOf(parsed)) {
      if (!use.field.unknown && !/^@|^[^+].*[.:]/.test(use.field.text)) use.role = "text";
    }
  },
};
