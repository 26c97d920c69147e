# Helpers for authors' rules. Use them with `import data.gvagent.lib`.
package gvagent.lib

has_role(role) if role in input.principal.roles

has_label(name) if name in input.session.labels
