package gvagent.rules

import data.gvagent.lib

deny contains {
	"rule": "aws.production",
	"message": "The production profile is for looking only. Make the change through the pipeline.",
	"command": index,
} if {
	some index, command in lib.commands("aws")
	maybe_production(command)
	not only_looks(command)
}

maybe_production(command) if startswith(lib.option(command, "profile"), "prod")

maybe_production(command) if lib.could_have_other_value(command, "profile")

maybe_production(command) if startswith(command.env.AWS_PROFILE, "prod")

maybe_production(command) if command.env.AWS_PROFILE == null

# The words are "aws", the service and the action.
only_looks(command) if regex.match(`^(ls$|describe-|list-)`, lib.words(command)[2])
