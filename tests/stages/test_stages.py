"""Runs stages.c on the GPU."""

from pathlib import Path

import pytest
from support import cmocka
from support.daemon import BUILD, skip_unless_usable


@pytest.mark.parametrize("case", cmocka.cases(Path(__file__).with_name("stages.c")))
def test_cuda_stage(case):
    skip_unless_usable("cuda")
    if not (BUILD / "tests/stages").exists():
        pytest.skip("this CUDA is too old for our own kernels")
    cmocka.run(BUILD / "tests/stages").check(case)
