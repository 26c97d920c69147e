package gvagent.guardrails

findings contains finding if {
	some index, command in input.commands
	some rule in candidates(data.restricted, command)
	found := restriction(rule, index)
	finding := object.union(found, {"pattern": rule.pattern, "fact": "commands", "index": index})
}

findings contains object.union(unlisted_command(command), {"default": "commands", "fact": "commands", "index": index}) if {
	not data.any_program
	some index, command in input.commands
	not command.harmless
	not allowed(index)
}

# Rules are filed by program, then by one word or option that they need.
candidates(filed, command) := {rule |
	some program in [command.program, "*"]
	by_key := filed[program]
	some key in keys(by_key, command)
	some rule in by_key[key]
}

keys(by_key, command) := object.keys(by_key) if command.open

else := array.concat(words(command), array.concat([""], [name | command.options[name]]))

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
	some rule in candidates(data.allowed, input.commands[index])
	covers(rule, input.commands[index])
	covers_children(rule, index)
}

# `npx:prettier *` allows both programs.
allowed(index) if {
	parent := input.commands[input.commands[index].parent]
	some rule in candidates(data.allowed, parent)
	covers(rule.wraps, input.commands[index])
	covers(rule, parent)
}

covers_children(rule, _) if not rule.wraps

covers_children(rule, index) if {
	rule.wraps
	some child in children[index]
	covers(rule.wraps, input.commands[child])
}

unlisted_command(command) := {"effect": "ask", "rule": "unknown.argument"} if {
	command.open
	some rule in candidates(data.allowed, command)
	allows_program(rule, command)
	could_match(rule, command)
} else := {"effect": "deny", "rule": "commands.unlisted"}
