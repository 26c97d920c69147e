package gvagent.rules

import data.gvagent.lib

freezes := [{"name": "year-end", "from": "2026-12-19T00:00:00Z", "until": "2027-01-04T00:00:00Z"}]

deny contains {
	"rule": "release.freeze",
	"message": sprintf("The %s freeze lasts until %s.", [freeze.name, freeze.until]),
	"command": index,
} if {
	not lib.has_role("release-manager")
	some freeze in freezes
	time.parse_rfc3339_ns(freeze.from) <= time.now_ns()
	time.now_ns() < time.parse_rfc3339_ns(freeze.until)
	some release in ["npm publish", "gh release create", "gh pr merge"]
	some index, _ in lib.possible_commands(release)
}
