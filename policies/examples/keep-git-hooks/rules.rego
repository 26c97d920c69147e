package gvagent.rules

import data.gvagent.lib

deny contains {
	"rule": "git.skip-hooks",
	"message": "Hooks must run. Fix what they report.",
	"command": index,
} if {
	some index, command in lib.commands("git")
	skips_hooks(command)
}

skips_hooks(command) if lib.has_option(command, "no-verify")

# git ignores case in the names of settings.
skips_hooks(command) if startswith(lower(lib.option_values(command, "config")[_]), "core.hookspath")

skips_hooks(command) if command.env.HUSKY == "0"
