"""What chat agents keep: their checklists and their task board. None of it needs git."""
