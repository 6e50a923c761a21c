"""The graphs that are compared with DALI give the same results on both devices."""

import os

import pytest
from dali_cases import all_cases
from dali_cases._compare import difference_of_values
from dali_cases._draw import run_case

import stoker

DRAWS = 3 * int(os.environ.get("STOKER_FUZZ_FACTOR", "1"))


@pytest.mark.parametrize("name", [name for name, case in all_cases().items() if case.gpu])
def test_the_gpu_agrees_with_the_cpu(name):
    case, refusals = all_cases()[name], []
    for number in range(DRAWS):
        try:
            expected = run_case("stoker", name, case, number, batch_size=3)
        except stoker.ArgumentError as error:
            refusals.append(str(error))
            continue
        got = run_case("stoker", name, case, number, "gpu", batch_size=3)
        assert difference_of_values(case, got, expected) is None, f"draw {number}"
    assert len(refusals) < DRAWS, refusals[0]
