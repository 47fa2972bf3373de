"""The notifier: a process that follows one run, and tells the user what is news."""
