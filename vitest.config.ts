import { defineConfig } from "vitest/config";
import { toolsPath } from "./scripts/setup/programs.mjs";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    env: { PATH: toolsPath() },
    globalSetup: ["test/support/docker/global-setup.mjs"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
