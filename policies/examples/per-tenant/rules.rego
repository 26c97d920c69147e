package gvagent.rules

import data.gvagent.lib

hosts_by_tenant := {
	"acme": ["*.acme.example:443", "api.github.com:443"],
	"globex": ["*.globex.example:443"],
}

deny contains {
	"rule": "tenant.unknown",
	"message": sprintf("The tenant %q has no entry in this policy.", [input.principal.tenant]),
} if {
	not hosts_by_tenant[input.principal.tenant]
}

deny contains {
	"rule": "tenant.host",
	"message": sprintf("%s is not one of this tenant's hosts: %s.", [destination.host, concat(", ", hosts)]),
} if {
	hosts := hosts_by_tenant[input.principal.tenant]
	some destination in input.network
	not destination.inside
	not listed(destination, hosts)
}

listed(destination, hosts) if {
	some pattern in hosts
	lib.host_matches(pattern, destination)
}
