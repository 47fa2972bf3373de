"""All that a seed decides comes from here."""

import random
from itertools import count


class Chance:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.faulty = True
        self._serial = count(1)

    def sometimes(self, share):
        return self.faulty and self.rng.random() < share

    def commit(self):
        return f"{next(self._serial):040x}"
