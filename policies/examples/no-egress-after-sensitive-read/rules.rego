package gvagent.rules

import data.gvagent.lib

# Rules see the files that a command names, not those that a script opens. Use filesystem.deny to hide data from all.
reads_sensitive if {
	some file in input.files
	file.access == "read"
	some pattern in ["customer-data/**", "**/*.sqlite"]
	lib.touches(file, pattern)
}

label contains "read-sensitive" if reads_sensitive

tainted if lib.has_label("read-sensitive")

# A label shows from the next call on, and one call can both read and send.
tainted if reads_sensitive

deny contains {
	"rule": "egress.after-sensitive-read",
	"message": sprintf("This session reads customer data, so it may not reach %s. Use a new session.", [destination.host]),
} if {
	tainted
	some destination in input.network
	not destination.inside
}
