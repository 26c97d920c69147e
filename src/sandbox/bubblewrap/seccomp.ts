import { constants } from "node:os";

/** From the kernel's system call tables and linux/audit.h. */
const ARCHITECTURES: Record<string, { audit: number; clone: number; unshare: number; refused: number[] }> = {
  // add_key, request_key, keyctl, bpf, perf_event_open, userfaultfd
  x64: { audit: 0xc000003e, clone: 56, unshare: 272, refused: [248, 249, 250, 321, 298, 323] },
  arm64: { audit: 0xc00000b7, clone: 220, unshare: 97, refused: [217, 218, 219, 280, 241, 282] },
};
/** clone3, whose flags a filter cannot read, and io_uring_setup. Programs fall back when these are absent. */
const ABSENT = [435, 425];
const X32_CALLS = 0x40000000;
const CLONE_NEWUSER = 0x10000000;

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, FAIL] = [0x7fff0000, 0x00050000];

type Instruction = readonly [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

function failIf(test: number, operand: number, errno: number): Instruction[] {
  return [
    [test, 0, 1, operand],
    [RETURN, 0, 0, FAIL | errno],
  ];
}

/**
 * A classic BPF program for the sandbox. In a user namespace of its own, a command could unmount a mask that was
 * added after the start; and the kernel's keyrings hold the host user's credentials.
 */
export function seccompFilter(): Buffer {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) throw new Error(`bubblewrap is supported on x64 and arm64, not on ${process.arch}; use --sandbox docker`);
  const { EPERM, ENOSYS } = constants.errno;
  const program: Instruction[] = [
    [LOAD, 0, 0, ARCHITECTURE],
    [IF_EQUAL, 1, 0, calls.audit],
    [RETURN, 0, 0, FAIL | ENOSYS],
    [LOAD, 0, 0, NUMBER],
    ...failIf(IF_AT_LEAST, X32_CALLS, ENOSYS),
    ...ABSENT.flatMap((number) => failIf(IF_EQUAL, number, ENOSYS)),
    ...calls.refused.flatMap((number) => failIf(IF_EQUAL, number, EPERM)),
    [IF_EQUAL, 1, 0, calls.clone],
    [IF_EQUAL, 0, 3, calls.unshare],
    [LOAD, 0, 0, FIRST_ARGUMENT],
    ...failIf(IF_ANY_BIT, CLONE_NEWUSER, EPERM),
    [RETURN, 0, 0, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [i, [code, skipIfTrue, skipIfFalse, operand]] of program.entries()) {
    bytes.set([code, 0, skipIfTrue, skipIfFalse], i * 8);
    bytes.writeUInt32LE(operand, i * 8 + 4);
  }
  return bytes;
}
