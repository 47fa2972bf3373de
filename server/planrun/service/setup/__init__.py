"""`init`, `demo`, the choice of an agent, and the commands that a run would use."""
