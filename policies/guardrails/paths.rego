# Matches paths against the patterns that src/policy/patterns/path.ts lowers.
package gvagent.guardrails

# A pattern is filed under one token that all its matches hold, or else under "", which every list of tokens holds.
# So the cost of a decision does not depend on the number of patterns.
tokens(text) := split(replace(replace(replace(text, ".", "/"), "-", "/"), "_", "/"), "/")

path_rules(path) := {rule |
	some word in tokens(path)
	some rule in data.paths[word]
	path_matches(rule, path)
}

path_matches(rule, path) if {
	subject := below(rule.anchor, concat("", [trim_suffix(path, "/"), "/"]))
	startswith(subject, rule.head)
	path_rest_matches(rule, subject)
}

below("root", path) := path

below(anchor, path) := trim_prefix(path, input.session[anchor]) if {
	anchor != "root"
	startswith(path, input.session[anchor])
}

path_rest_matches(rule, subject) if {
	contains(trim_prefix(subject, rule.skip), rule.infix)
	rule.plain
} else if {
	not rule.plain
	contains(trim_suffix(subject, rule.skip), rule.infix)
	regex.match(rule.regex, subject)
}

# Globs over anything but paths: names, words and values.
text_matches(matcher, text) if matcher.text == text

text_matches(matcher, text) if {
	startswith(text, matcher.start)
	regex.match(matcher.regex, text)
}

text_matches(matcher, text) if path_matches(matcher.path, text)

text_matches(matcher, _) if matcher.any
