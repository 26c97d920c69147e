# Helpers for authors' rules, compiled into every policy. Use them with `import data.gvagent.lib`.
# A name that begins with an underscore is not for use outside this file.
package gvagent.lib

# Commands

# The commands that begin with these words, such as "git" or "git push", by their index in input.commands.
commands(name) := {index: command |
	some index, command in input.commands
	wanted := split(name, " ")
	array.slice(words(command), 0, count(wanted)) == wanted
}

# The same, with the commands that would begin so if their unknown arguments turned out that way.
possible_commands(name) := {index: command |
	some index, command in input.commands
	_could_begin(command, split(name, " "))
}

_could_begin(command, wanted) if array.slice(words(command), 0, count(wanted)) == wanted

_could_begin(command, wanted) if {
	"subcommand" in command.open.kinds
	known := _named_words(command)
	array.slice(wanted, 0, count(known)) == known
}

_could_begin(command, wanted) if {
	could_have_operand(command)
	known := _named_words(command)
	array.slice(wanted, 0, count(known)) == known
}

# The program, the words of the subcommand, then the known operands.
words(command) := array.concat(_named_words(command), command.operands)

_named_words(command) := array.concat([command.program], split(command.subcommand, " ")) if command.subcommand

else := [command.program]

# Options go by their long names, as `gvagent check --json` shows them: "force" or "--force", but not "-f".
has_option(command, name) if _values(command, name)

_values(command, name) := command.options[trim_prefix(name, "--")]

# The values that are known, in order.
option_values(command, name) := [value | some value in _values(command, name); value != null]

# The last value. Undefined if there is none, or if it is unknown.
option(command, name) := value if {
	value := array.reverse(_values(command, name))[0]
	value != null
}

# Whether the option is there, or an unknown argument could be it.
could_have_option(command, name) if has_option(command, name)

could_have_option(command, _) if "option" in command.open.kinds

# Whether the option could have a value that option_values does not show.
could_have_other_value(command, name) if null in _values(command, name)

could_have_other_value(command, _) if "option" in command.open.kinds

# Whether there could be an operand that command.operands does not show.
could_have_operand(command) if command.open.kinds[_] in {"word", "path"}

# Paths

# Whether a file fact reaches something that matches: by either of its names, or by taking in a folder above.
touches(file, pattern) if path_matches(pattern, file.path)

touches(file, pattern) if path_matches(pattern, file.written)

touches(file, pattern) if {
	file.recursive
	[anchor, below] := _anchored(pattern)
	start := concat("", [anchor, regex.replace(below, `(?s)[^/]*[*?\[{].*`, "")])
	startswith(start, concat("", [trim_suffix(file.path, "/"), "/"]))
}

# A glob as in the guardrails' filesystem lists.
path_matches(pattern, path) if {
	[anchor, below] := _anchored(pattern)
	startswith(path, anchor)
	regex.match(_path_regex(below), trim_suffix(trim_prefix(path, anchor), "/"))
}

# The folder that a pattern starts from, and the rest. Only the rest begins with a slash.
_anchored(pattern) := ["", pattern] if startswith(pattern, "/")

else := ["", concat("", ["/", pattern])] if startswith(pattern, "**")

else := [trim_suffix(input.session.home, "/"), trim_prefix(pattern, "~")] if split(pattern, "/")[0] == "~"

else := [trim_suffix(input.session.workspace, "/"), trim_prefix(pattern, ".")] if split(pattern, "/")[0] == "."

else := [trim_suffix(input.session.workspace, "/"), concat("", ["/", pattern])]

_path_regex(pattern) := concat("", array.flatten(["(?s)^", parts, "$"])) if {
	tokens := regex.find_n(`(?s)\\.|/\*\*+|\*+|\[[!^]?[^\]/]+\]|\{[^{},*?]*\}|[^\\/*?\[{},]+|.`, pattern, -1)
	parts := [_path_token(token, tokens, index) | some index, token in tokens]
}

_path_token(token, tokens, index) := "(?:/.*)?" if {
	startswith(token, "/**")
	array.slice(tokens, index + 1, index + 2) in {[], ["/"], ["/**"], [","], ["}"]}
} else := "(?:/.*)?/[^/]*" if {
	startswith(token, "/**")
} else := "(?:/.*)?" if {
	token == "/"
	index > 0
	index == count(tokens) - 1
} else := "" if {
	tokens == ["/"]
} else := "[^/]*" if {
	startswith(token, "*")
} else := "[^/]" if {
	token == "?"
} else := regex.replace(regex.replace(token, `(.)([\\\[])`, `$1\$2`), `^\[[!^]`, "[^/") if {
	startswith(token, "[")
	token != "["
} else := {"{": "(?:", ",": "|", "}": ")"}[token] if {
	token in {"{", ",", "}"}
	_opened(tokens) == 0
	_opened(array.slice(tokens, 0, index)) + _opened(array.slice(tokens, 0, index + 1)) > 0
} else := regex.replace(trim_prefix(token, "\\"), `[\\^$.*+?()\[\]{}|]`, `\$0`)

_opened(tokens) := count([1 | tokens[_] == "{"]) - count([1 | tokens[_] == "}"])

# Hosts

# Whether a network fact matches `host` or `host:ports`, as in the guardrails' network lists.
host_matches(pattern, destination) if {
	[host, ports] := _host_and_ports(lower(pattern))
	_names(host, destination)
	_has_port(ports, destination.port)
}

_host_and_ports(pattern) := [replace(trim_prefix(host, "["), "]", ""), ports] if {
	parts := split(pattern, ":")
	count(parts) > 1
	ports := parts[count(parts) - 1]
	not contains(ports, "]")
	host := trim_suffix(pattern, concat("", [":", ports]))
} else := [replace(trim_prefix(pattern, "["), "]", ""), "*"]

_names("*", _)

_names(host, destination) if host in {destination.host, object.get(destination, "address", null)}

_names(host, destination) if {
	startswith(host, "*.")
	endswith(destination.host, trim_prefix(host, "*"))
}

_names(host, destination) if {
	contains(host, "/")
	net.cidr_contains(host, object.get(destination, "address", destination.host))
}

_has_port("*", _)

_has_port(ports, port) if {
	bounds := split(ports, "-")
	to_number(bounds[0]) <= port
	port <= to_number(array.reverse(bounds)[0])
}

# Who and when

has_role(role) if role in input.principal.roles

has_label(name) if name in input.session.labels

# Monday to Friday, from 09:00 until 17:00, in an IANA time zone.
in_office_hours(zone) if in_hours(zone, {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday"}, "09:00", "17:00")

# On one of these days, from `start` until just before `end`. Times are written HH:MM, up to 24:00.
in_hours(zone, days, start, end) if {
	now := [time.parse_rfc3339_ns(input.time), zone]
	time.weekday(now) in days
	[hour, minute, _] := time.clock(now)
	_minutes(start) <= (hour * 60) + minute
	(hour * 60) + minute < _minutes(end)
}

_minutes(clock) := (to_number(parts[0]) * 60) + to_number(parts[1]) if parts := split(clock, ":")
