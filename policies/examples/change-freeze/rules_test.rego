package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

denied(at, roles) := found if {
	publish := {"program": "npm", "subcommand": "publish", "options": {}, "operands": []}
	found := names(rules.deny) with input as {"commands": [publish], "time": at, "principal": {"roles": roles}}
}

test_the_first_moment_is_frozen if denied("2026-12-19T00:00:00Z", []) == {"release.freeze"}

test_the_end_is_not if denied("2027-01-04T00:00:00Z", []) == set()

test_a_release_manager_may if denied("2026-12-24T12:00:00Z", ["release-manager"]) == set()
