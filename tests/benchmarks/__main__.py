"""`make bench`, or `make bench BENCH="running status"` for some of them."""

import sys
from importlib import import_module

ALL = (
    "waiting",
    "lanes",
    "prompts",
    "running",
    "status",
    "editing",
    "displays",
    "proof",
    "sandbox",
)

for name in sys.argv[1:] or ALL:
    if name not in ALL:
        sys.exit(f"There is no benchmark `{name}`. Use: {', '.join(ALL)}.")
    import_module(f"tests.benchmarks.{name}").main()
