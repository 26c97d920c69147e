import type { ProgramEntries } from "../entry.js";
import { ARCHIVES } from "./archives.js";
import { BUILD } from "./build.js";
import { CLOUD } from "./cloud.js";
import { DATABASES } from "./databases.js";
import { DOCKER } from "./docker.js";
import { FILES } from "./files.js";
import { GIT } from "./git.js";
import { GITHUB } from "./github.js";
import { INTERPRETERS } from "./interpreters.js";
import { JAVASCRIPT } from "./javascript.js";
import { KUBERNETES } from "./kubernetes.js";
import { NETWORK } from "./network.js";
import { PACKAGES } from "./packages.js";
import { PYTHON } from "./python.js";
import { SEARCH } from "./search.js";
import { SYSTEM } from "./system.js";
import { TEXT } from "./text.js";
import { UV } from "./uv.js";
import { WRAPPERS } from "./wrappers.js";

export const BUILT_IN_PROGRAMS: ProgramEntries = {
  ...FILES,
  ...ARCHIVES,
  ...TEXT,
  ...SEARCH,
  ...SYSTEM,
  ...WRAPPERS,
  ...INTERPRETERS,
  ...NETWORK,
  ...DATABASES,
  ...GIT,
  ...GITHUB,
  ...JAVASCRIPT,
  ...PYTHON,
  ...UV,
  ...PACKAGES,
  ...BUILD,
  ...DOCKER,
  ...KUBERNETES,
  ...CLOUD,
};
