"""Events in, the state of a run and its next effects out.

The engine knows nothing of files, git, clocks or processes: the time is an argument, and an effect
is data that the runtime performs. Four functions make its decisions, each by emitting events:

- `commands.decide.decide` answers a person's request.
- `commands.plan_edits.revise` takes in a saved version of the plan.
- `outcomes.run.settle` takes in the outcome of an effect.
- `scheduling.advance.advance` begins every effect that can begin.

They consult `rules` and `run_kinds`. `state.apply.apply` only records an event, so old journals
replay the same way whatever the rules become. `messages` holds the types that go in and out.
"""
