"""Runs the cmocka programs of this folder, under the sanitizers where they are built."""

from pathlib import Path

import pytest
from support import cmocka
from support.daemon import CHECKED

CASES = [
    (source.stem, case)
    for source in sorted(Path(__file__).parent.glob("*.c"))
    for case in cmocka.cases(source)
]


@pytest.mark.parametrize(("unit", "case"), CASES)
def test_unit(unit, case):
    cmocka.run(CHECKED / f"tests/unit_{unit}").check(case)
