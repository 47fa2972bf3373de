"""Where other people's plans are, for the tests that read and run them."""

import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ.get("PLANRUN_CORPUS", ""))
needs_corpus = pytest.mark.skipif(
    not os.environ.get("PLANRUN_CORPUS"), reason="PLANRUN_CORPUS names no folder of real plans"
)
