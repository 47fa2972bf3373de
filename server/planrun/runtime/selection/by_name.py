"""What a file's path alone says of whether it belongs in a commit."""

import re
from pathlib import PurePosixPath

from planrun.runtime.effect_context import EffectContext
from planrun.runtime.test_files import is_test_file
from planrun.secrets.file_names import is_secret_by_name

_LOG = re.compile(r"(\.log(\.\d+)?|(^|/)nohup\.out)$")
_CACHE = re.compile(
    r"(\.(py[co]|sw[op]|tsbuildinfo)|(^|/)\.(DS_Store|eslintcache|coverage(\..+)?))$"
)
_LEFT_BY_A_TOOL = re.compile(r"(\.(orig|rej|bak|pid)|~|(^|/)(coverage|junit)\.xml)$")
_TEST_DATA = re.compile(
    r"(^|/)(_*fixtures?_*|test[_-]?data|(tests?|spec)/(.*/)?(data|files|samples|resources))/"
)


def named_files(ctx: EffectContext) -> set[str]:
    """What the task's `files:` name. A pattern among them equals no path, and so lets none in."""
    return {str(PurePosixPath(path)) for path in (ctx.task.spec.files if ctx.task else ())}


def is_for_tests(path: str) -> bool:
    return is_test_file(path) or _TEST_DATA.search(path) is not None


def as_a_secret(path: str) -> str | None:
    is_secret = is_secret_by_name(path) and not _TEST_DATA.search(path)
    return "a secret, by its name" if is_secret else None


def as_litter(path: str) -> str | None:
    if _CACHE.search(path):
        return "a cache file"
    if _TEST_DATA.search(path):
        return None
    if _LOG.search(path):
        return "a log"
    return "a backup, or a tool's report" if _LEFT_BY_A_TOOL.search(path) else None
