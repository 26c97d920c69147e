package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

verdicts(operand) := found if {
	command := {"program": "npm", "subcommand": "install", "options": {}, "operands": [operand]}
	found := names(rules.ask | rules.deny) with input.commands as [command]
}

test_an_exact_version_passes if verdicts("@types/node@20.1.0") == set()

test_a_range_asks if verdicts("lodash@^4") == {"packages.unpinned"}

test_versions_compare_as_numbers if verdicts("lodash@4.9.0") == {"packages.vulnerable"}
