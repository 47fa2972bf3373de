"""What chat agents can do: keep a checklist, keep a task board, and hand work to runs."""
