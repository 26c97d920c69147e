package gvagent.guardrails

findings contains finding if {
	some index, to in input.network
	rules := host_rules(to, to.host) | address_rules(to)
	some found in array.concat(host_restrictions(to, rules), unlisted_host(to, rules))
	finding := object.union(found, {"fact": "network", "index": index})
}

findings contains {"effect": data.unlisted_host, "rule": "network.publish", "default": "network"} if {
	input.tool == "Publish"
	not may_publish
}

may_publish if {
	some ports in data.publish
	input.request.port >= ports.low
	input.request.port <= ports.high
}

# A pattern is filed under one of its labels, and a range of addresses under "/".
host_rules(to, host) := {rule |
	some label in array.concat(split(host, "."), array.concat(["*"], ["/" | to.ip]))
	some rule in data.hosts[label]
	host_matches(rule, to, host)
	port_matches(rule, to)
} | {rule |
	is_loopback(host)
	some rule in data.hosts.localhost
	rule.name == "localhost"
	port_matches(rule, to)
} | {rule |
	to.inside
	some rule in data.hosts.sandbox
	rule.name == "sandbox"
	port_matches(rule, to)
}

address_rules(to) := host_rules(object.union(to, {"ip": true}), to.address) if to.address

else := set()

host_matches(rule, _, host) if {
	rule.name == host
	host != "sandbox"
}

host_matches(rule, _, host) if endswith(host, rule.suffix)

host_matches(rule, to, host) if {
	to.ip
	contains(rule.range, ":") == contains(host, ":")
	net.cidr_contains(rule.range, host)
}

is_loopback(host) if host in {"localhost", "::1", "::", "0.0.0.0"}

is_loopback(host) if endswith(host, ".localhost")

is_loopback(host) if {
	startswith(host, "127.")
	regex.match(`^[0-9.]+$`, host)
}

port_matches(rule, to) if {
	to.port >= rule.low
	to.port <= rule.high
}

# The proxy judges the port when it is known.
port_matches(rule, to) if {
	to.port == 0
	input.sandboxed
	rule.list == "network.allow"
}

host_restrictions(to, rules) := [{"effect": rule.effect, "rule": rule.list, "pattern": rule.pattern} |
	some rule in rules
	rule.effect != "allow"
	request_matches(rule, to)
]

request_matches(rule, _) if not rule.request

request_matches(rule, to) if {
	text_matches(rule.request.method, to.method)
	text_matches(rule.request.path, to.path)
}

unlisted_host(to, rules) := [{"effect": private_effect(to), "rule": "network.private", "default": "network"}] if {
	to.private
	not to.inside
	not names_address(rules)
} else := [] if {
	some rule in rules
	rule.effect == "allow"
} else := [{"effect": data.unlisted_host, "rule": "network.unlisted", "default": "network"}]

# With no sandbox, the agent's own dev server is on the host's loopback.
private_effect(to) := data.unlisted_host if {
	not input.sandboxed
	is_loopback(to.host)
} else := "deny"

names_address(rules) if {
	some rule in rules
	rule.effect == "allow"
	rule.names_address
}
