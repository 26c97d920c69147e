package gvagent.rules

import data.gvagent.lib

ask contains {
	"rule": "terraform.office-hours",
	"message": "It is outside office hours in Berlin, so nobody may be there to watch this change.",
	"command": index,
} if {
	not lib.in_office_hours("Europe/Berlin")
	some change in ["terraform apply", "terraform destroy", "tofu apply", "tofu destroy"]
	some index, _ in lib.possible_commands(change)
}
