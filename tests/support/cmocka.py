"""Shows each case of a cmocka program as a pytest test:

@pytest.mark.parametrize("case", cmocka.cases(ROOT / "tests/unit/codec.c"))
def test_codec(case):
    cmocka.run(BUILD / "tests/codec").check(case)
"""

import functools
import os
import re
import subprocess
from dataclasses import dataclass

import pytest

# In 1.1.5 a skip is "not ok 1 # SKIP name". Later versions have "ok", and may put the name first.
RESULT = re.compile(r"(?P<verdict>ok|not ok) \d+ (?:- |# SKIP )(?P<name>\w+)")


def cases(source, macro=r"cmocka_unit_test\w*"):
    """The names of the cases that a C file lists. Nothing has to be built or run to know them."""
    return re.findall(rf"\b{macro}\(\s*(\w+)", source.read_text())


@dataclass
class Outcome:
    verdict: str  # "ok", "not ok" or "skip"
    text: str


class Report:
    """One run's TAP output, with its stderr mixed in."""

    def __init__(self, output, status):
        self.status = status
        self.outcomes = {}
        self.rest = ""
        last = None
        for line in output.splitlines(keepends=True):
            if result := RESULT.match(line):
                verdict = "skip" if "# SKIP" in line else result["verdict"]
                last = self.outcomes[result["name"]] = Outcome(verdict, self.rest + line)
                self.rest = ""
            elif last and not self.rest and line.startswith(("#", " ")):
                last.text += line  # cmocka's diagnostics follow a result; a case's own precede it
            else:
                self.rest += line

    def check(self, case):
        """Passes, fails or skips as the case did. If the program ended badly and no case says why,
        as after a leak, every case fails."""
        ending = f"the program ended with status {self.status}\n{self.rest}"
        if case not in self.outcomes:
            pytest.fail(f"{case} has no result: {ending}", pytrace=False)
        outcome = self.outcomes[case]
        if outcome.verdict == "not ok":
            pytest.fail(outcome.text, pytrace=False)
        if self.status != 0 and all(each.verdict != "not ok" for each in self.outcomes.values()):
            pytest.fail(ending, pytrace=False)
        if outcome.verdict == "skip":
            reason = re.search(r"^skipped: (.*)", outcome.text, re.MULTILINE)
            pytest.skip(reason[1] if reason else "skipped by the program")


@functools.cache
def run(*command, timeout=600, **env):
    """Runs the program, only once for the same arguments. Keywords add to its environment."""
    env = {**os.environ, **env, "CMOCKA_MESSAGE_OUTPUT": "TAP"}
    try:
        done = subprocess.run(
            command, env=env, timeout=timeout, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        output, status = done.stdout, done.returncode
    except subprocess.TimeoutExpired as expired:
        output, status = expired.stdout or b"", f"'killed after {timeout} s'"
    return Report(output.decode(errors="replace"), status)
