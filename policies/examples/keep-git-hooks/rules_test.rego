package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

commit(options) := [{"program": "git", "subcommand": "commit", "options": options, "operands": []}]

test_skipping_is_denied if {
	every options in [{"no-verify": []}, {"config": ["user.name=a", "Core.HooksPath=/tmp"]}] {
		names(rules.deny) == {"git.skip-hooks"} with input.commands as commit(options)
	}
}

test_a_message_is_only_text if count(rules.deny) == 0 with input.commands as commit({"message": ["--no-verify"]})
