import type { ProgramEntries, ProgramEntry } from "../entry.js";

const UV_RUN: ProgramEntry = {
  flags: "-m --module, -s --script, -U --upgrade, -n --no-cache, -q --quiet, -v --verbose",
  options: {
    package: "-w --with, --with-editable, --from",
    read: "--env-file, --with-requirements, --config-file, --project",
    folder: "--directory",
    url: "--index, --default-index, -i --index-url, --extra-index-url",
    location: "-f --find-links",
    write: "--cache-dir",
    text: `--extra, --no-extra, --group, --no-group, --only-group, --no-editable-package, --package,
      --python-platform, --index-strategy, --keyring-provider, -P --upgrade-package, --upgrade-group, --resolution,
      --prerelease, --prerelease-package, --fork-strategy, --exclude-newer, --exclude-newer-package,
      --no-sources-package, --reinstall-package, --link-mode, -C --config-setting, --config-settings-package,
      --no-build-isolation-package, --no-build-package, --no-binary-package, --refresh-package, -p --python, --color,
      --allow-insecure-host, -c --constraints, -b --build-constraints, --overrides, --torch-backend`,
  },
  operands: "command",
  when: { module: "module" },
};

export const UV: ProgramEntries = {
  uv: {
    flags: `-n --no-cache, --managed-python, --no-managed-python, --no-python-downloads, -q --quiet, -v --verbose,
      --system-certs, --offline, --no-progress, --no-config`,
    options: {
      folder: "--directory",
      read: "--project, --config-file",
      write: "--cache-dir",
      url: "--index, --default-index, -i --index-url, --extra-index-url",
      location: "-f --find-links",
      text: `-p --python, -P --upgrade-package, -C --config-setting, --index-strategy, --keyring-provider,
        --resolution, --prerelease, --fork-strategy, --exclude-newer, --link-mode, --reinstall-package,
        --refresh-package, --color, --allow-insecure-host`,
    },
    operands: "text...",
    subcommands: {
      run: UV_RUN,
      add: {
        flags: "-U --upgrade",
        options: {
          read: "-r --requirements",
          text: `-c --constraints, -m --marker, --optional, --group, --bounds, --rev, --tag, --branch, --extra,
            --package, --script, --no-install-package, --upgrade-group, --prerelease-package, --exclude-newer-package,
            --no-sources-package, --config-settings-package, --no-build-isolation-package, --no-build-package,
            --no-binary-package`,
        },
        operands: "package...",
      },
      remove: {},
      sync: {},
      lock: {},
      init: { options: { text: "--name, --description, --vcs, --build-backend" }, operands: "create-folder" },
      venv: { options: { text: "--prompt" }, operands: "create-folder" },
      build: { options: { "create-folder": "-o --out-dir", text: "--package" }, operands: "search" },
      publish: {
        options: {
          url: "--publish-url, --check-url",
          text: "--index, -u --username, -p --password, -t --token, --trusted-publishing",
        },
        operands: "read...",
      },
      pip: {
        subcommands: {
          install: {
            flags: "-U --upgrade",
            options: {
              location: "-r --requirements, -c --constraints",
              package: "-e --editable",
              "create-folder": "-t --target, --prefix",
              text: `--no-editable-package, --overrides, --excludes, -b --build-constraints, --extra, --cert, --group,
                --no-binary, --only-binary, --python-version, --python-platform, --output-format, --torch-backend,
                --upgrade-group, --prerelease-package, --exclude-newer-package, --no-sources-package,
                --config-settings-package, --no-build-isolation-package`,
            },
            operands: "package...",
          },
          compile: {
            options: { write: "-o --output-file", text: "--extra, --group, --python-version" },
            operands: "location...",
          },
          sync: { operands: "location..." },
          uninstall: { options: { read: "-r --requirements" }, operands: "text..." },
        },
      },
      tool: { subcommands: { run: UV_RUN, install: { options: { package: "--with, --from" }, operands: "package" } } },
    },
  },
  uvx: UV_RUN,
};
