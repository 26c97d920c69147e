package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

asked(sql) := found if {
	found := names(rules.ask) with input.commands as [{"program": "psql", "options": {"command": [sql]}, "operands": []}]
}

test_dropping_asks if asked("select 1; Drop table users") == {"sql.destructive"}

test_deleting_every_row_asks if asked("DELETE FROM users") == {"sql.destructive"}

test_deleting_some_does_not if asked("DELETE FROM users WHERE id = 1") == set()
