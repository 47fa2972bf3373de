"""`init`, `doctor`, `demo`, and the choice of an agent."""
