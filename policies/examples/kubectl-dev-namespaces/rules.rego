package gvagent.rules

import data.gvagent.lib

local_subcommands := {"version", "help", "explain", "config current-context", "config get-contexts"}

deny contains {
	"rule": "kubectl.namespace",
	"message": "kubectl may work only in a dev namespace. Name one, as in `--namespace dev-shop`.",
	"command": index,
} if {
	some index, command in lib.commands("kubectl")
	not object.get(command, "subcommand", "") in local_subcommands
	not confined(command)
}

# These ignore --namespace.
deny contains {
	"rule": "kubectl.cluster",
	"message": "This reaches beyond one namespace. Ask a cluster administrator.",
	"command": index,
} if {
	some index, command in lib.commands("kubectl")
	cluster_wide(command)
}

confined(command) if {
	regex.match(`^dev(-.+)?$`, lib.option(command, "namespace"))
	not lib.could_have_other_value(command, "namespace")
}

cluster_wide(command) if lib.has_option(command, "all-namespaces")

cluster_wide(command) if command.subcommand in {"cordon", "drain", "taint"}

cluster_wide(command) if {
	some kind in split(split(command.operands[0], "/")[0], ",")
	kind in {"namespace", "node", "persistentvolume", "clusterrole", "clusterrolebinding", "customresourcedefinition"}
}
