package gvagent.guardrails

findings contains finding if {
	some index, file in input.files
	rules := path_rules(file.path)
	some found in array.concat(array.concat(restrictions(file, rules), as_written(file)), unlisted_file(file, rules))
	finding := object.union(found, {"effect": "deny", "fact": "files", "index": index})
}

findings contains {"effect": "deny", "rule": "filesystem.reserved", "fact": "files", "index": index} if {
	input.files[index].reserved
}

findings contains {"effect": "deny", "rule": "limits.max_file_size_mb", "pattern": data.max_file_size.text} if {
	input.request.content.bytes > data.max_file_size.bytes
}

restrictions(file, rules) := [{"rule": rule.list, "pattern": rule.pattern} |
	some rule in rules
	restricts(rule.list, file.access)
	in_force(rule, rules)
]

restricts("filesystem.deny", _)

restricts("filesystem.readonly", access) if access != "read"

# A link cannot take a path out of a rule that restricts it, nor into one that allows it.
as_written(file) := restrictions(file, path_rules(file.written)) if file.written

else := []

unlisted_file(file, rules) := [] if {
	some rule in rules
	grants(rule, file.access)
	in_force(rule, rules)
} else := [{"rule": "filesystem.unlisted", "default": "filesystem"}]

grants(rule, _) if rule.list == "filesystem.allow"

grants(rule, "read") if {
	rule.list == "filesystem.readonly"
	not rule.floating
}

in_force(rule, rules) if {
	not rule.exception
	not excepted(rule.list, rules)
}

excepted(list, rules) if {
	some rule in rules
	rule.exception
	rule.list == list
}

# Only a sandbox can keep a program from writing to its own working folder.
findings contains {"effect": "ask", "rule": "unknown.effects", "fact": "commands", "index": index} if {
	not input.sandboxed
	some found in restrictions({"access": "write"}, path_rules(input.session.workspace))
	found.rule == "filesystem.readonly"
	some index, command in input.commands
	not command.harmless
}
