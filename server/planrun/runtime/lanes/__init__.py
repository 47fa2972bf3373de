"""Which lanes a repository has, who holds each, and what it is known to hold."""
