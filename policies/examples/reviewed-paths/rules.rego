package gvagent.rules

import data.gvagent.lib

reviewed := {"db/migrations/**": "a database migration", ".github/workflows/*.{yml,yaml}": "a CI workflow"}

ask contains {"rule": "paths.review", "message": sprintf("Changing %s can change %s.", [file.path, what])} if {
	some file in input.files
	file.access != "read"
	some pattern, what in reviewed
	lib.touches(file, pattern)
}
