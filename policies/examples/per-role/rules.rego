package gvagent.rules

import data.gvagent.lib

programs_by_role := {"sre": {"kubectl", "terraform"}, "dba": {"psql"}}

# With "command", an allow covers that command only. Without, it would cover whatever else runs in the call.
allow contains {
	"rule": "role.programs",
	"message": sprintf("The %s role may run %s.", [role, program]),
	"command": index,
} if {
	some role in input.principal.roles
	some program in programs_by_role[role]
	some index, command in lib.commands(program)

	# A path is set for a program such as ./kubectl, which could be anything.
	not command.path
}

deny contains {"rule": "role.auditor", "message": sprintf("Auditors only read, and this changes %s.", [file.path])} if {
	lib.has_role("auditor")
	some file in input.files
	file.access != "read"
	not startswith(file.path, "/dev/")
}
