package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

call(roles, programs) := {
	"principal": {"roles": roles},
	"commands": [{"program": program, "operands": []} | some program in programs],
}

test_a_role_adds_its_programs if names(rules.allow) == {"role.programs"} with input as call(["sre"], ["kubectl"])

test_but_not_another_roles if count(rules.allow) == 0 with input as call(["dba"], ["kubectl"])

test_nor_what_runs_beside_them if {
	{reason.command | some reason in rules.allow} == {0} with input as call(["sre"], ["kubectl", "ssh"])
}

test_an_auditor_cannot_write if {
	files := [{"path": "/ws/a", "access": "write"}]
	names(rules.deny) == {"role.auditor"} with input as {"principal": {"roles": ["auditor"]}, "files": files}
}
