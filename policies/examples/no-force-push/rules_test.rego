package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

push(options, operands) := [{"program": "git", "subcommand": "push", "options": options, "operands": operands}]

test_forcing_main_is_denied if {
	names(rules.deny) == {"git.protected-branch"} with input.commands as push({"force": []}, ["origin", "main"])
}

test_forcing_the_current_branch_is_denied if {
	names(rules.deny) == {"git.unnamed-branch"} with input.commands as push({"force": []}, ["origin"])
}

test_forcing_another_branch_is_not if {
	count(rules.deny) == 0 with input.commands as push({"force": []}, ["origin", "fix-typo"])
}

test_a_plain_push_to_main_is_not if {
	count(rules.deny) == 0 with input.commands as push({}, ["origin", "main"])
}
