# Only the programs and hosts that are listed. Anything else is denied, with a hint that says what to add.
version: "1.0"
name: strict

filesystem:
  allow:
    - "./**"
    - "/tmp/**"
  # Denied files are hidden from every program. A pattern that begins with ! is an exception to its list.
  deny:
    - "**/.env"
    - "**/.env.*"
    - "**/*.{pem,key,p12,pfx,jks,keystore}"
    - "**/id_{rsa,dsa,ecdsa,ed25519}"
    - "**/{.ssh,.aws,.gnupg,.gvagent}/**"
    - "~/{.npmrc,.kube,.docker,.config/gh,.config/gcloud,.cargo/credentials.toml}"
    - "~/{.claude/.credentials.json,.codex/auth.json,.gemini/oauth_creds.json}"
    - "**/{.netrc,.pgpass,.pypirc,.git-credentials}"
    - "!**/.env.{example,sample,template,dist}"
    - "!**/.env/*/**" # a Python environment of that name
    - "!**/{node_modules,site-packages}/**"
    - "!**/.git/objects/**"
  readonly:
    - "/{,usr/,usr/local/}{bin,sbin,lib,lib64,libexec,include,share}/**"
    - "/etc/{os-release,hosts,ssl/certs/**}"
    - "/proc/{cpuinfo,meminfo,version,loadavg,uptime,self/{status,limits,cgroup}}"
    # These run on the host later, outside any sandbox.
    - "./**/.git/{hooks,config,config.worktree,commondir}"
    - "./**/.git/modules/**/{hooks,config}"
    - "./**/.git/worktrees/*/{config.worktree,commondir}"
    - "./{.claude,.codex,.gemini,.cursor,.vscode,.idea,.husky}/**"
    - "./{.mcp.json,.envrc,.bashrc,.bash_profile,.profile,.zshrc,.zprofile,.gitconfig}"
    - "!./**/{node_modules,site-packages}/**"
    - "!./**/.git/objects/**"

commands:
  # program:arguments. A lone * stands for any further arguments, so "npm:test *" is narrower than "npm:*".
  allow:
    # Reading and searching
    - "ls:*"
    - "cat:*"
    - "head:*"
    - "tail:*"
    - "wc:*"
    - "grep:*"
    - "rg:*"
    - "find:*"
    - "diff:*"
    - "cmp:*"
    - "stat:*"
    - "file:*"
    - "du:*"
    - "which:*"
    - "basename:*"
    - "dirname:*"
    - "realpath:*"
    - "date:*"
    # Text
    - "sed:*"
    - "awk:*"
    - "sort:*"
    - "uniq:*"
    - "cut:*"
    - "tr:*"
    - "jq:*"
    - "tee:*"
    # Files
    - "mkdir:*"
    - "touch:*"
    - "cp:*"
    - "mv:*"
    - "rm:*"
    - "ln:*"
    - "chmod:*"
    - "tar:*"
    # Wrappers. What they start needs a rule of its own.
    - "env:*"
    - "xargs:*"
    - "timeout:*"
    - "sleep:*"
    # Building and testing. These can run any code, inside the sandbox: remove those that you do not use.
    - "git:*"
    - "make:*"
    - "node:*"
    - "npm:*"
    - "python:*"
    - "python3:*"
    - "pip:*"
    - "pytest:*"
  # Order, bundling and long forms of options do not matter.
  deny:
    - "git:push --force *"
  require_confirmation:
    - "git:push *"
    - "git:reset --hard *"
    - "git:clean --force *"
    - "git:checkout --force *"
    - "git:switch --force *"
    - "git:restore --worktree *"
    - "git:branch --force *" # also -D
    - "git:read-tree --reset *"
    - "git:worktree remove --force *"
    - "git:update-ref -d *"
    - "git:stash drop *"
    - "git:stash clear *"
    - "git:reflog expire *"
    - "git:reflog delete *"
    - "git:filter-branch *"
    - "git:filter-repo *"
    - "npm:publish *"
    - "npm:unpublish *"

network:
  # host:port, such as "git.example.com:443" or "*.example.com:443".
  allow:
    - "sandbox:*" # servers that run inside the sandbox
  deny:
    - "169.254.0.0/16:*" # cloud metadata
  require_confirmation:
    - "* POST /**/git-receive-pack" # a push, wherever the proxy can see requests
  unlisted: deny

# An agent's own to-do lists, plans and questions, when a hook guards it.
tools:
  allow:
    - "{TodoWrite,TaskCreate,TaskGet,TaskList,TaskUpdate,TaskOutput,TaskStop,ReportFindings,StructuredOutput}"
    - "{EnterPlanMode,ExitPlanMode,AskUserQuestion,SendUserMessage,ReadNotifications,Agent,Skill,ToolSearch,Clock}"

limits:
  max_file_size_mb: 1024
  max_command_duration_s: 300
  max_concurrent_tools: 4
  max_memory_mb: 4096
  max_processes: 512
