"""The one API of the front ends. `__init__.pyi` lists what it exports.

Which actions a task or a run offers, and in what words, is worked out here and nowhere else. The
service knows nothing of terminals or protocols. It runs no git and performs no effect itself: it
asks a run's controller, or calls a function of `runtime` or `repo`.

A name's module is loaded on first use, since loading all of them would triple the time of a short
command such as `planrun status`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
