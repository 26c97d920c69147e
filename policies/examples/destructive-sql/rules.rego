package gvagent.rules

import data.gvagent.lib

ask contains {
	"rule": "sql.destructive",
	"message": sprintf("This destroys data: %s", [trim_space(statement)]),
	"command": index,
} if {
	some program, name in {"psql": "command", "mysql": "execute"}
	some index, command in lib.commands(program)
	some statement in split(lib.option_values(command, name)[_], ";")
	destructive(statement)
}

destructive(statement) if regex.match(`(?i)^\s*(drop|truncate)\b`, statement)

destructive(statement) if {
	regex.match(`(?i)^\s*(delete|update)\b`, statement)
	not regex.match(`(?i)\bwhere\b`, statement)
}
