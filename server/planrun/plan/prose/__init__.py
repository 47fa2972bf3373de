"""What a plan's sentences ask for, beyond its tasks and checks."""
