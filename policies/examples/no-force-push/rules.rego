package gvagent.rules

import data.gvagent.lib

deny contains {
	"rule": "git.protected-branch",
	"message": sprintf("The history of %s may not be rewritten. Push a new branch and open a pull request.", [branch]),
	"command": index,
} if {
	some index, push in lib.commands("git push")
	rewrites(push)
	some branch in branches(push)
	protected(branch)
}

deny contains {
	"rule": "git.unnamed-branch",
	"message": "A forced push must name its branch, as in `git push --force origin my-branch`.",
	"command": index,
} if {
	some index, push in lib.commands("git push")
	rewrites(push)
	unnamed(push)
}

protected(branch) if branch in {"main", "master"}

protected(branch) if startswith(branch, "release/")

# Analysis also gives --force-with-lease, --mirror and +branch as "force", and :branch as "delete".
rewrites(push) if lib.has_option(push, "force")

rewrites(push) if lib.has_option(push, "delete")

# The first operand is the remote.
branches(push) := array.slice(push.operands, 1, count(push.operands))

unnamed(push) if count(branches(push)) == 0

unnamed(push) if lib.could_have_operand(push)

unnamed(push) if branches(push)[_] in {"HEAD", "@"}

unnamed(push) if contains(branches(push)[_], "*")
