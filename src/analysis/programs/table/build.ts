import type { ProgramEntries } from "../entry.js";

export const BUILD: ProgramEntries = {
  configure: { options: { text: "--prefix, --exec-prefix, --sysconfdir, --localstatedir, --libdir, --bindir" } },
  "make gmake": {
    syntax: ["prefixes"],
    flags: `-b -m, -B --always-make, -d, -e --environment-overrides, -i --ignore-errors, -k --keep-going,
      -L --check-symlink-times, -n --just-print --dry-run --recon, -p --print-data-base, -q --question,
      -r --no-builtin-rules, -R --no-builtin-variables, -s --silent --quiet, --no-silent, -S --no-keep-going --stop,
      -t --touch, --trace, -v --version, -w --print-directory, --no-print-directory, --warn-undefined-variables`,
    options: {
      folder: "-C --directory",
      read: "-f --file --makefile, -I --include-dir",
      text: "-E --eval, -o --old-file --assume-old, -W --what-if --new-file --assume-new",
      "text?": "--debug, -j --jobs, -l --load-average --max-load, -O --output-sync",
    },
    operands: "text...",
  },
  cmake: {
    options: {
      read: "-S, -C, -P, --toolchain, --install",
      "create-folder": "-B, --build, --prefix, --install-prefix",
      text: "-D, -U, -G, -T, -A, --preset, -t --target, --config",
      "text?": "-j --parallel, -W",
      module: "-E",
    },
  },
  ninja: { options: { folder: "-C", read: "-f", text: "-j, -k, -l, -d, -t, -w" }, operands: "text..." },
  "cc gcc g++ c++ clang clang++": {
    flags: `-c, -S, -E, -pthread, -shared, -static, -pedantic, -pedantic-errors, -pie, -no-pie, -pipe, -rdynamic,
      -nostdlib, -nostdinc, -ansi, -MD, -MMD, -MM, -MP, -dumpversion, -dumpmachine, -coverage, -save-temps`,
    options: {
      touch: "-o",
      write: "-MF",
      read: "-I, -L, -B, -T, -include, -imacros, -isystem, -iquote, -idirafter, -isysroot, --sysroot, -specs",
      text: `-D, -U, -l, -x, -u, -z, -e, -MT, -MQ, -Xlinker, -Xassembler, -Xpreprocessor, -Xclang, --param, -target,
        -arch, -framework, -wrapper`,
      "text?": "-W, -f, -m, -O, -g, -d, -p, -std, -stdlib",
    },
    operands: "read...",
  },
  rustc: {
    options: {
      touch: "-o",
      "create-folder": "--out-dir",
      text: `--cfg, --check-cfg, -L, -l, --crate-type, --crate-name, --edition, --emit, --print, --explain, --target,
        -A --allow, -W --warn, -D --deny, -F --forbid, --cap-lints, -C --codegen, --extern, -Z, --force-warn`,
    },
    operands: "read",
  },
  javac: {
    syntax: ["single-dash"],
    options: {
      "create-folder": "-d, -s, -h",
      text: `-cp -classpath --class-path, -sourcepath --source-path, -p --module-path, --release, -source, -target,
        -encoding, -processor, -processorpath`,
    },
    operands: "read...",
  },
  "mvn mvnw": {
    flags: `-am --also-make, -amd --also-make-dependents, -ntp --no-transfer-progress, -fae --fail-at-end,
      -ff --fail-fast, -fn --fail-never, -B --batch-mode, -q --quiet, -o --offline, -U --update-snapshots`,
    options: {
      read: "-f --file, -s --settings, -gs --global-settings, -t --toolchains",
      write: "-l --log-file",
      text: `-D --define, -P --activate-profiles, -pl --projects, -rf --resume-from, -T --threads, -b --builder,
        --color`,
    },
    operands: "text...",
  },
  "gradle gradlew": {
    options: {
      folder: "-p --project-dir",
      read: "-b --build-file, -c --settings-file, -I --init-script",
      text: "-D --system-prop, -P --project-prop, -x --exclude-task, --tests, --console, --max-workers, --warning-mode",
    },
    operands: "text...",
  },
};
