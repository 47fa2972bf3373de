"""`bun test`, by its JUnit report. Only its output tells of a file that failed to load."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from .recorder import Recorder

_LEFT_ALONE = re.compile(r"-h|--help|--reporter.*")
_A_FILE = re.compile(r"(?:::group::)?(\S.*\.[cm]?[jt]sx?):\n")
_FOUND_NONE = re.compile(r"No tests found|0 test files matching")


def main(arguments: list[str]) -> int:
    recorder = None if any(map(_LEFT_ALONE.fullmatch, arguments)) else Recorder.begin("bun")
    if recorder is None:
        os.execvp("bun", ["bun", "test", *arguments])
    recorder.hide()
    if recorder.goes_on_after_a_failure:
        arguments = [word for word in arguments if not word.startswith("--bail")]
    with TemporaryDirectory(prefix="planrun-") as folder:
        report, file, found_none, lost = os.path.join(folder, "report.xml"), "", False, False
        command = ["bun", "test", "--reporter=junit", f"--reporter-outfile={report}", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as bun:
            for line in bun.stderr or ():
                sys.stderr.write(line)
                file = named[1] if (named := _A_FILE.fullmatch(line)) else file
                found_none |= bool(_FOUND_NONE.search(line)) and not file
                if "# Unhandled error between tests" in line:
                    recorder.note(recorder.file_at(file or "."), "", "failed")
                    lost = lost or not file
        if os.path.exists(report):
            for path, name, status in _tests(ElementTree.parse(report).getroot(), ()):
                recorder.note(recorder.file_at(path), name, status)
        elif not (found_none or bun.returncode):
            # A test has ended the process, so the session stays open.
            return 0
    return 0 if recorder.end(found_none=found_none, fails_otherwise=lost) else bun.returncode


def _tests(suite: ElementTree.Element, above: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """The outermost suites are the files."""
    for child in suite:
        names = (*above, child.get("name", ""))
        if child.tag == "testsuite":
            yield from _tests(child, names)
        elif child.tag == "testcase":
            marks = {each.tag for each in child}
            status = "skipped" if "skipped" in marks else "passed"
            yield names[0], " > ".join(names[1:]), "failed" if marks - {"skipped"} else status
