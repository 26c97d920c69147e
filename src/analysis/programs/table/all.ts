import type { ProgramEntries } from "../entry.js";
import { FILES } from "./files.js";
import { GIT } from "./git.js";
import { INTERPRETERS } from "./interpreters.js";
import { NETWORK } from "./network.js";
import { PACKAGES } from "./packages.js";
import { TEXT } from "./text.js";
import { WRAPPERS } from "./wrappers.js";

export const BUILT_IN_PROGRAMS: ProgramEntries = {
  ...FILES,
  ...TEXT,
  ...WRAPPERS,
  ...INTERPRETERS,
  ...GIT,
  ...NETWORK,
  ...PACKAGES,
};
