"""Events in, the state of a run and its next effects out.

Knows nothing of files, git, clocks or processes: the time is an argument, and an effect is data
that the runtime performs. Three functions make every decision, each by emitting events:
`requests` are heard by `steering.decide`, outcomes by `outcomes.settle`, and `schedule.advance`
starts whatever can start. `fold.apply` only records, so old journals replay the same way whatever
the rules become.
"""
