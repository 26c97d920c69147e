package gvagent.rules

import data.gvagent.lib

least_safe := {"lodash": "4.17.21", "minimist": "1.2.6"}

requested contains {"command": index, "name": parts[1], "version": parts[2]} if {
	some installer in ["npm install", "pnpm install"]
	some index, command in lib.commands(installer)
	some operand in command.operands
	[parts] := regex.find_all_string_submatch_n(`^(@?[^@]+)@?(.*)$`, operand, 1)
}

ask contains {
	"rule": "packages.unpinned",
	"message": sprintf("Give an exact version, as in %s@1.2.3.", [wanted.name]),
	"command": wanted.command,
} if {
	some wanted in requested
	not semver.is_valid(wanted.version)
}

deny contains {
	"rule": "packages.vulnerable",
	"message": sprintf("Use %s %s or later.", [wanted.name, least_safe[wanted.name]]),
	"command": wanted.command,
} if {
	some wanted in requested
	semver.compare(wanted.version, least_safe[wanted.name]) < 0
}
