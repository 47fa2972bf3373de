"""planrun runs Markdown plans: a ticked box means the work was done and checked."""
