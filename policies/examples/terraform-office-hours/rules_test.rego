package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

asked(subcommand, at) := found if {
	command := {"program": "terraform", "subcommand": subcommand, "options": {}, "operands": []}
	found := names(rules.ask) with input as {"commands": [command], "time": at}
}

test_apply_passes_on_a_monday_morning if asked("apply", "2027-01-04T08:00:00Z") == set()

test_apply_asks_a_second_earlier if asked("apply", "2027-01-04T07:59:59Z") == {"terraform.office-hours"}

test_summer_time_counts if asked("apply", "2027-07-05T15:00:00Z") == {"terraform.office-hours"}

test_plan_never_asks if asked("plan", "2027-01-03T03:00:00Z") == set()
