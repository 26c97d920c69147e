package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

asked(file) := found if found := names(rules.ask) with input as {"files": [file], "session": {"workspace": "/ws"}}

test_writing_asks if asked({"path": "/ws/.github/workflows/ci.yml", "access": "write"}) == {"paths.review"}

test_removing_a_folder_above_asks if asked({"path": "/ws/db", "access": "delete", "recursive": true}) == {"paths.review"}

test_reading_does_not if asked({"path": "/ws/db/migrations/001.sql", "access": "read"}) == set()
