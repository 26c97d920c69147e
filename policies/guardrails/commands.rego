package gvagent.guardrails

findings contains finding if {
	some index, _ in input.commands
	some rule in candidates(data.restricted, index)
	found := restriction(rule, index)
	finding := object.union(found, {"pattern": rule.pattern, "fact": "commands", "index": index})
}

findings contains object.union(unlisted_command(command, index), {"default": "commands", "fact": "commands", "index": index}) if {
	not data.any_program
	some index, command in input.commands
	not command.harmless
	not allowed(index)
}

# Rules are filed by program, then by one token.
candidates(filed, index) := {rule |
	some program in [input.commands[index].program, "*"]
	by_key := filed[program]
	some key in keys(by_key, index)
	some rule in by_key[key]
}

keys(by_key, index) := object.keys(by_key) if has_unknowns(input.commands[index])

else := tokens(concat("/", array.concat(
	array.concat([""], words(input.commands[index])),
	array.concat(
		[text | some name, values in input.commands[index].options; some text in array.concat([name], values)],
		[path | some path in written[index]],
	),
)))

written[file.command] contains file.written if some file in input.files

words(command) := array.concat(split(command.subcommand, " "), command.operands) if command.subcommand

else := command.operands

restriction(rule, index) := {"effect": rule.effect, "rule": rule.list} if {
	matches(rule, index)
	reaches(rule, index)
} else := {"effect": "ask", "rule": "unknown.argument"} if {
	could_match(rule, input.commands[index])
	reaches(rule, index)
}

# The parts of a rule that are about other commands: the one that this starts, and the one that gets its output.
reaches(rule, index) if {
	wraps(rule, index)
	pipes(rule, index)
}

wraps(rule, _) if not rule.wraps

wraps(rule, index) if {
	rule.wraps
	some child in children[index]
	matches(rule.wraps, child)
}

children[command.parent] contains index if some index, command in input.commands

pipes(rule, _) if not rule.into

pipes(rule, index) if {
	rule.into
	some target in graph.reachable(feeds, input.commands[index].feeds)
	matches(rule.into, target)
}

feeds[index] := object.get(command, "feeds", []) if some index, command in input.commands

allowed(index) if {
	some rule in candidates(data.allowed, index)
	covers(rule, input.commands[index])
	covers_children(rule, index)
}

# `npx:prettier *` allows both programs.
allowed(index) if {
	parent := input.commands[index].parent
	some rule in candidates(data.allowed, parent)
	covers(rule.wraps, input.commands[index])
	covers(rule, input.commands[parent])
}

covers_children(rule, _) if not rule.wraps

covers_children(rule, index) if {
	rule.wraps
	some child in children[index]
	covers(rule.wraps, input.commands[child])
}

unlisted_command(command, index) := {"effect": "ask", "rule": "unknown.argument"} if {
	command.open
	some rule in candidates(data.allowed, index)
	allows_program(rule, command)
	could_match(rule, command)
} else := {"effect": "deny", "rule": "commands.unlisted"}
