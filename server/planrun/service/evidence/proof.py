"""Former names that lsp/ still imports."""

from planrun.service.evidence.weigh import TickRecord, recorded_tick, weigh_tick

Evidence = TickRecord  # Former name.
from_journal = recorded_tick  # Former name.
weigh = weigh_tick  # Former name.
