package gvagent.rules

import data.gvagent.lib

programs_by_role := {"sre": {"kubectl", "terraform"}, "dba": {"psql"}}

# An allow lifts the default denial for the whole call, so every command in it must be one of the role's.
allow contains {"rule": "role.programs", "message": sprintf("The %s role may run this.", [role])} if {
	some role, programs in programs_by_role
	lib.has_role(role)
	count(input.commands) > 0
	count(input.files) == 0
	count(input.network) == 0
	every command in input.commands {
		command.program in programs
		not command.path
	}
}

deny contains {"rule": "role.auditor", "message": sprintf("Auditors only read, and this changes %s.", [file.path])} if {
	lib.has_role("auditor")
	some file in input.files
	file.access != "read"
	not startswith(file.path, "/dev/")
}
