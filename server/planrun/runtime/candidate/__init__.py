"""Makes a task's work into a commit that can be checked and accepted."""
