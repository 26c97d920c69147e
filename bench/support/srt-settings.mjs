/** Like the default policy, but with one denied pattern where that has six: the workspace, no `.env`, no network. */
export const SRT_SETTINGS = {
  filesystem: { allowWrite: ["."], denyRead: ["**/.env"], denyWrite: [] },
  network: { allowedDomains: [], deniedDomains: [] },
};
