// The tree's vectors are Certificate Transparency's, as published in github.com/transparency-dev/merkle. The notes are
// the examples of c2sp.org/signed-note, c2sp.org/tlog-checkpoint and golang.org/x/mod/sumdb/note.
import { expect, test } from "vitest";
import { parseCheckpoint } from "../../src/audit/checkpoint.js";
import { parseSignerKey, parseVerifierKey } from "../../src/audit/keys.js";
import { auditPathRanges, leafHash, rootFromPath, Tree } from "../../src/audit/merkle.js";
import { isSignedBy, parseNote, signNote } from "../../src/audit/note.js";

const LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"].map(
  (hex) => leafHash(Buffer.from(hex, "hex")),
);
const ROOTS = [
  "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
  "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
  "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
  "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
  "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
  "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
  "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
  "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
  "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
];
const PATHS = [
  [0, 1, []],
  [
    0,
    8,
    [
      "lqKW0iTyhcZ77pPDD4owkVfw2qNdxbh+QQt4YwoJz8c=",
      "Xwg/ChozygdqlSeYMlgNs+DvRYS9/x9UyKNg9Q3jAx4=",
      "a0eq8p7jwq+a+Im8H7klTavTEXfxYjLdaqsDXKOb9uQ=",
    ],
  ],
  [
    5,
    8,
    [
      "vBoGQ7EuTS18d5GPROD095qDi2z57FtcKD4fTYhZnms=",
      "yoVOoSjtBQtBs1/8G4e46yveRh6eO1WW7Oa51ZdaCuA=",
      "037kGJdt2VdTwcc4Yrk5j6Kiz5tP8P3+izDNlSCWFLc=",
    ],
  ],
  [2, 3, ["+sVCA+fMaWzw38tCySodnbr3CtnmIfS9jZhmLwDjwSU="]],
  [
    1,
    5,
    [
      "bjQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB0=",
      "Xwg/ChozygdqlSeYMlgNs+DvRYS9/x9UyKNg9Q3jAx4=",
      "vBoGQ7EuTS18d5GPROD095qDi2z57FtcKD4fTYhZnms=",
    ],
  ],
];

const GO_KEY = "PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW";
const GO_SIGNER = "PRIVATE+KEY+PeterNeumann+c74f20a3+AYEKFALVFGyNhPJEMzD1QIDr+Y7hfZx09iUvxdXHKDFz";
const GO_TEXT = "If you think cryptography is the answer to your problem,\nthen you don't know what your problem is.\n";
const GO_NOTE = `${GO_TEXT}\n— PeterNeumann x08go/ZJkuBS9UG/SffcvIAQxVBtiFupLLr8pAcElZInNIuGUgYN1FFYC2pZSNXgKvqfqdngotpRZb6KE6RyyBwJnAM=\n`;
const C2SP_KEY = "example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k";
const C2SP_SIGNATURE =
  "— example.com/foo Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n";

const toHex = (base64) => Buffer.from(base64, "base64").toString("hex");

function rootOf(start, end) {
  const tree = new Tree();
  for (const leaf of LEAVES.slice(start, end)) tree.add(leaf);
  return tree.root();
}

test("trees of 0 to 8 leaves have the published roots", () => {
  expect(ROOTS.map((_, size) => rootOf(0, size))).toEqual(ROOTS);
});

test.each(PATHS)(
  "leaf %i of %i has the published audit path, and no other leads to the root",
  (index, size, base64) => {
    const path = base64.map(toHex);
    expect(auditPathRanges(index, size).map(({ start, end }) => rootOf(start, end))).toEqual(path);
    expect(rootFromPath(LEAVES[index], index, size, path)).toBe(ROOTS[size]);
    expect(rootFromPath(LEAVES[index], index ^ 1, size, path)).not.toBe(ROOTS[size]);
    expect(rootFromPath(LEAVES[index], index, size, [...path, ROOTS[0]])).toBeUndefined();
    expect(rootFromPath(LEAVES[index], index, size * 2, path)).toBeUndefined();
  },
);

test("the published private key gives the published verifier key and note", () => {
  const signer = parseSignerKey(GO_SIGNER);
  expect([signer.text, signer.verifier.text, signNote(GO_TEXT, [signer])]).toEqual([GO_SIGNER, GO_KEY, GO_NOTE]);
});

test("a published note holds under its own key and text only", () => {
  const holds = (note, key) => isSignedBy(parseNote(note), parseVerifierKey(key));
  expect(holds(`This is an example message.\n\n${C2SP_SIGNATURE}`, C2SP_KEY)).toBe(true);
  expect(holds(`This is an example message!\n\n${C2SP_SIGNATURE}`, C2SP_KEY)).toBe(false);
  expect(holds(GO_NOTE, C2SP_KEY)).toBe(false);
  expect(holds(GO_NOTE + C2SP_SIGNATURE, GO_KEY)).toBe(true);
  expect(holds(GO_NOTE + C2SP_SIGNATURE, C2SP_KEY)).toBe(false);
});

test.each([GO_TEXT, `${GO_TEXT}\n`, GO_NOTE.slice(0, -1), `\x01${GO_NOTE}`, `${GO_TEXT}\n— Bad Name AAAAAAAA\n`])(
  "malformed note %# is refused",
  (note) => {
    expect(() => parseNote(note)).toThrow(/not a signed note|malformed/);
  },
);

test("the published checkpoint is read", () => {
  const root = "CsUYapGGPo4dkMgIAUqom/Xajj7h2fB2MPA3j2jxq2I=";
  const signature = "Az3grlgtzPICa5OS8npVmf1Myq/5IZniMp+ZJurmRDeOoRDe4URYN7u5/Zhcyv2q1gGzGku9nTo+zyWE+xeMcTOAYQ8=";
  const origin = "example.com/behind-the-sofa";
  const checkpoint = parseCheckpoint(`${origin}\n20852163\n${root}\n\n— ${origin} ${signature}\n`);
  expect(checkpoint).toMatchObject({ origin, size: 20852163, root: toHex(root) });
});
