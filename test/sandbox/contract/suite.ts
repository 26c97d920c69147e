import { background } from "./background.js";
import { guards } from "./guards.js";
import { isolation } from "./isolation.js";
import { limits } from "./limits.js";
import { network } from "./network.js";
import { tools } from "./tools.js";

/** What every sandbox must do. `liveMasks` is set for one that takes new mounts while it runs. */
export function sandboxContract(open, traits) {
  for (const part of [isolation, guards, tools, limits, network, background]) part(open, traits);
}
