# Compares one command with one pattern that src/policy/patterns/command.ts lowers.
package gvagent.guardrails

# A rule that restricts: further arguments never take a command out of it.
matches(rule, index) if {
	command := input.commands[index]
	names_program(rule, command)
	array.slice(words(command), 0, count(rule.subcommand)) == rule.subcommand
	count(missing_options(rule, command)) == 0
	every operand in missing_operands(rule, command) {
		written_as(operand, index)
	}
}

names_program(rule, command) if text_matches(rule.program, command.program)

names_program(rule, command) if path_matches(rule.path, command.path)

names_program(rule, command) if {
	rule.shell
	command.shell
}

missing_options(rule, command) := [name |
	some name, values in rule.options
	not has_option(command, name, values)
]

has_option(command, name, values) if {
	given := command.options[name]
	every value in values {
		some text in given
		is_string(text)
		text_matches(value, text)
	}
}

missing_operands(rule, command) := [operand |
	some operand in rule.operands
	not has_operand(operand, words(command), count(rule.subcommand))
]

has_operand(operand, given, from) if {
	some position, text in given
	position >= from
	text_matches(operand, text)
}

written_as(operand, index) if {
	operand.path
	some path in written[index]
	path_matches(operand.path, path)
}

# Whether the arguments that are not known yet could be the ones that the rule lacks.
could_match(rule, command) if {
	"subcommand" in command.open.kinds
	names_program(rule, command)
	known := array.slice(words(command), 0, count(words(command)) - count(command.operands))
	array.slice(rule.subcommand, 0, count(known)) == array.slice(known, 0, count(rule.subcommand))
} else if {
	has_unknowns(command)
	names_program(rule, command)
	array.slice(words(command), 0, count(rule.subcommand)) == rule.subcommand
	options := [name | some name in missing_options(rule, command); not unknown_value(command, name)]

	# One word can hold several options.
	needs := array.concat(
		["option" | options[0]],
		[operand_kind(operand) | some operand in missing_operands(rule, command)],
	)
	can_supply(command, needs)
}

has_unknowns(command) if command.open

has_unknowns(command) if null == command.options[_][_]

unknown_value(command, name) if null in command.options[name]

operand_kind(operand) := "path" if operand.path

else := "word"

can_supply(_, needs) if count(needs) == 0

can_supply(command, needs) if {
	every kind in needs {
		kind in command.open.kinds
	}
	true in [command.open.many, count(needs) <= command.open.count]
}

# A rule that allows: operands count by position, and only a lone `*` admits more than the rule names.
covers(rule, command) if {
	allows_program(rule, command)
	given := words(command)
	array.slice(given, 0, count(rule.subcommand)) == rule.subcommand
	count(missing_options(rule, command)) == 0
	every name, values in rule.options {
		every text in command.options[name] {
			admits(values, text)
		}
	}
	covers_operands(rule, array.slice(given, count(rule.subcommand), count(given)), command)
}

allows_program(rule, command) if {
	not command.path
	text_matches(rule.program, command.program)
}

allows_program(rule, _) if rule.program.any

allows_program(rule, command) if path_matches(rule.path, command.path)

admits([], _)

admits(values, _) if values[_].any

admits(values, text) if {
	is_string(text)
	some value in values
	text_matches(value, text)
}

covers_operands(rule, _, _) if {
	rule.rest
	count(rule.operands) == 0
}

# An unknown word could shift the others, so positions count only when all are known.
covers_operands(rule, given, command) if {
	rule.rest
	not command.open
	count(given) >= count(rule.operands)
	every position, operand in rule.operands {
		text_matches(operand, given[place(position, rule.rest.at, count(given) - count(rule.operands))])
	}
}

covers_operands(rule, given, command) if {
	not rule.rest
	not command.open
	count(command.options) == count(rule.options)
	count(given) >= count(rule.operands)
	every position, text in given {
		text_matches(operand_at(rule, position), text)
	}
}

place(position, star, _) := position if position < star

place(position, star, extra) := position + extra if position >= star

# A last operand with a wildcard may repeat, as the shell's expansion of it would.
operand_at(rule, position) := rule.operands[position] if position < count(rule.operands)

else := rule.operands[count(rule.operands) - 1] if rule.repeats
