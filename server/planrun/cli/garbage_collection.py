"""Collects garbage seldom in a short command, and as usual in a server.

A command's start makes many lasting objects, and searching them for garbage is a fifth of the time
that `planrun status` takes. Without this, it misses its budget.
"""

import gc

_USUAL = gc.get_threshold()


def collect_seldom() -> None:
    gc.set_threshold(200_000)


def collect_as_usual() -> None:
    gc.set_threshold(*_USUAL)
