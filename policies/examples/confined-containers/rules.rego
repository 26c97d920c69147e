package gvagent.rules

import data.gvagent.lib

starts[index] := command if {
	some name in ["docker container run", "docker container create", "docker container exec"]
	some index, command in lib.commands(name)
}

deny contains {
	"rule": "docker.host-access",
	"message": sprintf("--%s opens the host to the container. Run it without.", [name]),
	"command": index,
} if {
	some index, command in starts
	some name, _ in command.options
	opens_host(command, name)
}

ask contains {
	"rule": "docker.unknown-option",
	"message": "An argument is not known yet, and could open the host to the container.",
	"command": index,
} if {
	some index, command in starts
	lib.could_have_other_value(command, "net")
}

opens_host(_, name) if name in {"privileged", "cap-add", "device", "security-opt"}

opens_host(command, name) if {
	name in {"net", "pid", "ipc", "uts", "userns"}
	"host" in lib.option_values(command, name)
}
