package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

aws(action, profile) := [{"program": "aws", "subcommand": "ec2", "options": {"profile": [profile]}, "operands": [action]}]

test_production_can_be_described if count(rules.deny) == 0 with input.commands as aws("describe-instances", "prod")

test_but_not_changed if {
	every profile in ["prod-eu", null] {
		names(rules.deny) == {"aws.production"} with input.commands as aws("stop-instances", profile)
	}
}

test_staging_can if count(rules.deny) == 0 with input.commands as aws("stop-instances", "staging")
