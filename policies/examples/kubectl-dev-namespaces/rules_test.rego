package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

get(options) := [{"program": "kubectl", "subcommand": "get", "options": options, "operands": ["pod"]}]

test_dev_namespaces_pass if {
	every name in ["dev", "dev-shop"] {
		count(rules.deny) == 0 with input.commands as get({"namespace": [name]})
	}
}

test_other_namespaces_are_denied if {
	every given in [["prod"], ["devops"], ["dev", "prod"], [null], []] {
		names(rules.deny) == {"kubectl.namespace"} with input.commands as get({"namespace": given})
	}
}

test_all_namespaces_is_denied if {
	names(rules.deny) == {"kubectl.cluster"} with input.commands as get({"namespace": ["dev"], "all-namespaces": []})
}
