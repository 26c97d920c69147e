# For reviews and questions: any program may look, and none can change the workspace or reach another machine.
version: "1.0"
name: readonly

filesystem:
  allow:
    - "/tmp/**" # the sandbox's own, which is thrown away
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
    - "/proc/{cpuinfo,meminfo,version,loadavg,uptime}"
    # Mounted read-only, so this holds for scripts too.
    - "./**"

commands:
  allow:
    - "*"

network:
  # A host that is added here can be changed by any program that reaches it.
  allow:
    - "sandbox:*" # servers that run inside the sandbox
  deny:
    - "169.254.0.0/16:*" # cloud metadata
  unlisted: deny

# An agent's own to-do lists, plans and questions, when a hook guards it.
tools:
  allow:
    - "{TodoWrite,TaskCreate,TaskGet,TaskList,TaskUpdate,TaskOutput,TaskStop,ReportFindings,StructuredOutput}"
    - "{EnterPlanMode,ExitPlanMode,AskUserQuestion,SendUserMessage,ReadNotifications,Agent,Skill,ToolSearch,Clock}"

limits:
  max_command_duration_s: 300
