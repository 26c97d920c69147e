package gvagent.rules_test

import data.gvagent.rules

names(reasons) := {reason.rule | some reason in reasons}

denied(tenant, host) := found if {
	found := names(rules.deny) with input as {"principal": {"tenant": tenant}, "network": [{"host": host, "port": 443}]}
}

test_a_tenant_reaches_its_own_hosts if denied("acme", "api.acme.example") == set()

test_and_not_anothers if denied("globex", "api.acme.example") == {"tenant.host"}

test_nor_a_lookalike if denied("acme", "notacme.example") == {"tenant.host"}

test_an_unknown_tenant_is_denied if denied("initech", "api.acme.example") == {"tenant.unknown"}
