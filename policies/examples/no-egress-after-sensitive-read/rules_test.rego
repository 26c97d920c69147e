package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

call(files, network, labels) := {"files": files, "network": network, "session": {"workspace": "/ws", "labels": labels}}

customers := [{"path": "/ws/customer-data/users.csv", "access": "read"}]

github := [{"host": "github.com", "port": 443}]

test_a_read_labels_the_session if rules.label == {"read-sensitive"} with input as call(customers, [], [])

test_a_labelled_session_is_cut_off if {
	names(rules.deny) == {"egress.after-sensitive-read"} with input as call([], github, ["read-sensitive"])
}

test_reading_and_sending_at_once_is_denied if count(rules.deny) == 1 with input as call(customers, github, [])

test_other_sessions_are_not if count(rules.deny) == 0 with input as call([], github, [])
