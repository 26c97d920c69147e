# The built-in policy. A guardrails file is its data, and `findings` is its answer: an empty set allows the call.
# A finding with `default` stands for the lack of an allow rule in that section.
package gvagent.guardrails

findings contains object.union(unknown_finding(unknown), {"fact": "unknown", "index": index}) if {
	some index, unknown in input.unknown
}

unknown_finding(unknown) := {"effect": "deny", "rule": concat(".", ["analysis", unknown.kind])} if {
	unknown.kind in {"syntax", "limit"}
} else := {"effect": "ask", "rule": "unknown.program"} if {
	unknown.kind == "program"
} else := {"effect": "ask", "rule": "unknown.code", "default": "commands"} if {
	# Where any program may run, so may a script that nobody has read.
	unknown.kind == "code"
	not data.any_program
} else := {"effect": "ask", "rule": concat(".", ["unknown", unknown.kind])} if {
	unknown.kind in {"path", "host"}
	not unknown.enforced
}

findings contains {"effect": rule.effect, "rule": rule.list, "pattern": rule.pattern} if {
	some rule in tool_rules
	rule.effect != "allow"
}

findings contains {"effect": "deny", "rule": "tools.unlisted", "default": "tools"} if {
	not data.own_tools[input.tool]
	not listed_tool
}

tool_rules contains rule if {
	some token in array.concat([""], tokens(input.tool))
	some rule in data.tools[token]
	text_matches(rule.name, input.tool)
}

listed_tool if {
	some rule in tool_rules
	rule.effect == "allow"
}
