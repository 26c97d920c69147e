package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

run(options) := [{"program": "docker", "subcommand": "container run", "options": options, "operands": ["alpine"]}]

test_host_access_is_denied if {
	every options in [{"privileged": []}, {"pid": ["host"]}] {
		names(rules.deny) == {"docker.host-access"} with input.commands as run(options)
	}
}

test_a_named_network_is_not if count(rules.deny) == 0 with input.commands as run({"net": ["backend"]})

test_an_unknown_network_asks if {
	names(rules.ask) == {"docker.unknown-option"} with input.commands as run({"net": [null]})
}
