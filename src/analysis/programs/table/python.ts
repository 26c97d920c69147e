import type { ProgramEntries } from "../entry.js";

export const PYTHON: ProgramEntries = {
  pip: {
    syntax: ["prefixes"],
    flags: `--debug, --isolated, --require-virtualenv, -v --verbose, -q --quiet, --no-input, --no-cache-dir,
      --disable-pip-version-check, --no-color, --no-python-version-warning`,
    options: {
      host: "--proxy",
      read: "--cert, --client-cert",
      write: "--log, --cache-dir",
      text: "--python, --retries, --timeout, --exists-action, --trusted-host, --use-feature, --use-deprecated",
    },
    operands: "text...",
    subcommands: {
      install: {
        flags: `--no-deps, --pre, --dry-run, --user, -U --upgrade, --force-reinstall, -I --ignore-installed,
          --ignore-requires-python, --no-build-isolation, --use-pep517, --check-build-dependencies,
          --break-system-packages, --compile, --no-compile, --no-warn-script-location, --no-warn-conflicts,
          --prefer-binary, --require-hashes, --no-clean, --no-index`,
        options: {
          location: "-r --requirement, -c --constraint, -f --find-links",
          package: "-e --editable",
          url: "-i --index-url, --extra-index-url",
          "create-folder": "-t --target, --root, --prefix, --src",
          write: "--report",
          text: `-C --config-settings, --group, --platform, --python-version, --implementation, --abi,
            --upgrade-strategy, --install-option, --global-option, --no-binary, --only-binary, --progress-bar,
            --root-user-action`,
        },
        operands: "package...",
      },
      download: {
        flags: `--no-deps, --prefer-binary, --pre, --require-hashes, --no-build-isolation, --use-pep517,
          --check-build-dependencies, --ignore-requires-python, --no-clean, --no-index`,
        options: {
          location: "-r --requirement, -c --constraint, -f --find-links",
          url: "-i --index-url, --extra-index-url",
          "create-folder": "-d --dest",
          text: `--global-option, --no-binary, --only-binary, --src, --progress-bar, --platform, --python-version,
            --implementation, --abi`,
        },
        operands: "package...",
      },
      uninstall: {
        flags: "-y --yes, --break-system-packages",
        options: { location: "-r --requirement", text: "--root-user-action" },
      },
      wheel: {
        options: {
          location: "-r --requirement",
          "create-folder": "-w --wheel-dir",
          url: "-i --index-url, --extra-index-url",
        },
        operands: "package...",
      },
      list: {},
      show: {},
      freeze: {},
      config: {},
    },
  },
  pipx: {
    options: { text: "--python, --pip-args, --suffix", package: "--spec, --with", url: "-i --index-url" },
    operands: "text...",
    subcommands: {
      install: { operands: "package..." },
      inject: { operands: "text package..." },
      run: { operands: "command" },
      uninstall: {},
    },
  },
  twine: {
    subcommands: {
      upload: {
        flags: "-s --sign",
        options: {
          url: "--repository-url",
          read: "--config-file, --cert, --client-cert",
          script: "--sign-with",
          text: "-r --repository, -i --identity, -u --username, -p --password, -c --comment",
        },
        operands: "read...",
      },
      check: { operands: "read..." },
    },
  },
  poetry: {
    options: {
      folder: "-C --directory",
      read: "-P --project",
      text: "-G --group, -E --extras, --with, --without, --only, --source",
    },
    operands: "text...",
    subcommands: {
      install: {},
      add: { operands: "package..." },
      remove: {},
      run: { operands: "command" },
      build: {},
      publish: {
        options: { text: "-r --repository, -u --username, -p --password", read: "--cert, --client-cert, --dist-dir" },
      },
    },
  },
  "pipenv pdm hatch rye pixi": {
    operands: "text...",
    subcommands: {
      "install add": { operands: "package..." },
      run: { options: { text: "-e --environment" }, operands: "command" },
      publish: {},
    },
  },
  "conda mamba micromamba": {
    flags: "-y --yes",
    options: { text: "-n --name", guess: "-c --channel", read: "-f --file", write: "-p --prefix" },
    operands: "text...",
    subcommands: {
      install: {},
      create: {},
      "remove uninstall": {},
      run: { options: { folder: "--cwd" }, operands: "command" },
    },
  },
  "pytest py.test": {
    flags: `-x --exitfirst, --fixtures --funcargs, --lf --last-failed, --ff --failed-first, --nf --new-first,
      --sw --stepwise, --sw-skip --stepwise-skip, --sw-reset --stepwise-reset, -v --verbose, -q --quiet,
      --disable-warnings --disable-pytest-warnings, -l --showlocals, --collect-only --co`,
    options: {
      guess: "-c --config-file, --rootdir, --ignore, --confcutdir",
      write: "--junitxml --junit-xml, --log-file",
      prune: "--basetemp",
      text: `-n --numprocesses, --cov-report, --timeout, --deselect, -k, -m, --maxfail, --pdbcls, --capture,
        --lfnf --last-failed-no-failures, --durations, --durations-min, --verbosity, -r --report-chars, --tb,
        --show-capture, --color, --code-highlight, --pastebin, --junit-prefix, -W --pythonwarnings, --max-warnings,
        --ignore-glob, --import-mode, --doctest-report, --doctest-glob, -p, -o --override-ini, --assert, --log-level,
        --log-format, --log-date-format, --log-cli-level, --log-cli-format, --log-cli-date-format, --log-file-mode,
        --log-file-level, --log-file-format, --log-file-date-format, --log-auto-indent, --log-disable, --anyio-mode`,
      "text?": "--cov, --debug, --cache-show",
    },
  },
  ruff: {
    options: {
      guess: "--config",
      write: "-o --output-file, --cache-dir",
      text: `--select, --ignore, --extend-select, --exclude, --extend-exclude, --target-version, --line-length,
        --output-format, --stdin-filename, --per-file-ignores, --fixable, --unfixable, --extension,
        --extend-per-file-ignores, --extend-fixable, --color`,
    },
    operands: "text...",
    subcommands: {
      check: { operands: "search...=.", when: { fix: "change...=." } },
      format: { operands: "change...=.", when: { check: "search...=.", diff: "search...=." } },
    },
  },
  black: {
    flags: `-x --skip-source-first-line, -S --skip-string-normalization, -C --skip-magic-trailing-comma, -q --quiet,
      -v --verbose`,
    options: {
      read: "--config",
      text: `-c --code, -l --line-length, -t --target-version, --python-cell-magics, --enable-unstable-feature,
        --line-ranges, --required-version, --exclude, --extend-exclude, --force-exclude, --stdin-filename, --include,
        -W --workers`,
    },
    operands: "change...",
    when: { check: "search...", diff: "search..." },
  },
  mypy: {
    options: {
      text: `-m --module, -p --package, -c --command, --exclude, --python-version, --platform, --follow-imports,
        --disable-error-code, --enable-error-code, -O --output, -n --num-workers, --python-executable, --always-true,
        --always-false, --untyped-calls-exclude, --deprecated-calls-exclude, --custom-typing-module,
        --custom-typeshed-dir, --find-occurrences`,
      read: "--config-file",
      write: `--cache-dir, --junit-xml, --any-exprs-report, --cobertura-xml-report, --html-report, --linecount-report,
        --linecoverage-report, --lineprecision-report, --txt-report, --xml-report`,
    },
    operands: "search...",
  },
  "venv virtualenv": { options: { text: "-p --python, --prompt" }, operands: "create-folder..." },
};
