"""Takes out of a command's output what it printed in passing, and did not fail of."""

import re

_WENT_ON = re.compile(
    r"(?im)^(?!E ).*((?<![\w-])warn(ing)?\b(?!\.\w)|[a-z]Warning: |\bskipping\b|\bcontinuing\b"
    r"|\b(using|falling back to) (the )?default|\(optional\)).*\n?"
)
_IGNORED_BY_MAKE = re.compile(r"(?m)^.*\ng?make(\[\d+\])?: \[.*\(ignored\)$")
_PRINTED_BY_A_TEST = re.compile(
    r"(?ms)^(-+ Captured .*?|=+ warnings summary .*?)(?=^(_{3,} |={3,} )|\Z)"  # pytest
    r"|^( +console\.(log|info|warn|debug)$|stdout \| ).*?(?=\n\n|\Z)"  # jest and vitest
)
_A_CHILD_FAILED = re.compile(r"CalledProcessError|returncode|exit[ _](code|status)|assert 127 ")


def without_asides(output: str) -> str:
    # What a test's subprocess failed of is only in the test's captured output.
    if not _A_CHILD_FAILED.search(output):
        output = _PRINTED_BY_A_TEST.sub("", output)
    lines = (line[:1000] for line in output.splitlines())
    return _WENT_ON.sub("", _IGNORED_BY_MAKE.sub("", "\n".join(lines)))
