# Lets a developer work: any program, the workspace and a private /tmp.
version: "1.0"
name: default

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
  allow:
    - "*"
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
    - "pnpm:publish *"
    - "yarn:publish *"
    - "bun:publish *"
    - "cargo:publish *"
    - "uv:publish *"
    - "poetry:publish *"
    - "twine:upload *"
    - "gem:push *"
    - "docker:push *"
    - "gh:pr merge *"
    - "gh:release create *"
    - "gh:repo delete *"

network:
  allow:
    - "sandbox:*" # servers that run inside the sandbox
  deny:
    - "169.254.0.0/16:*" # cloud metadata
  require_confirmation:
    - "* POST /**/git-receive-pack" # a push, wherever the proxy can see requests
  unlisted: ask

# The tools of Claude Code, Codex and Gemini CLI that a hook sees, under Claude Code's names.
tools:
  allow:
    - "{TodoWrite,TaskCreate,TaskGet,TaskList,TaskUpdate,TaskOutput,TaskStop,ReportFindings,StructuredOutput}"
    - "{EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree,AskUserQuestion,SendUserMessage,ReadNotifications}"
    - "{Agent,ListAgents,SendMessage,Workflow,Skill,ToolSearch,CronCreate,CronDelete,CronList,ScheduleWakeup,Clock}"
    - "{WebSearch,ListMcpResourcesTool,ReadMcpResourceTool}"
    - "mcp__*" # the servers that the user has configured
    - "{claude,codex,gemini}:*"
  require_confirmation:
    - "{claude,codex,gemini}:*" # a client's tool that gvagent does not know

limits:
  max_file_size_mb: 4096
  max_command_duration_s: 600
  max_concurrent_tools: 8
  max_memory_mb: 8192
  max_processes: 1024
