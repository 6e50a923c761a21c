"""Compares Stoker with DALI itself, which is found here or through STOKER_DALI_PYTHON."""

import importlib.util
import os
import sys

import pytest
from dali_cases import all_cases
from dali_cases._compare import difference_of_distributions, difference_of_values
from dali_cases._draw import run_case
from dali_cases._peer import DaliError, Peer

import stoker

FACTOR = int(os.environ.get("STOKER_FUZZ_FACTOR", "1"))


@pytest.fixture(scope="module")
def dali():
    python = os.environ.get("STOKER_DALI_PYTHON")
    if python is None and not all(map(importlib.util.find_spec, ["nvidia", "nvidia.dali"])):
        pytest.skip("DALI is not installed; set STOKER_DALI_PYTHON to an interpreter that has it")
    peer = Peer(python or sys.executable)
    yield peer
    peer.close()


@pytest.mark.timeout(120 * FACTOR)
@pytest.mark.parametrize("name", all_cases())
def test_agrees_with_dali(dali, name):
    case = all_cases()[name]
    difference = difference_of_distributions if case.measure else difference_of_values
    count, problems, refusals = case.seeds * FACTOR, [], []
    for number in range(count):
        try:
            expected = dali.run(name, number)
        except DaliError as error:
            refusals.append(f"draw {number}: {error}")
            continue
        try:
            problem = difference(case, run_case("stoker", name, case, number), expected)
        except stoker.Error as error:
            problem = str(error)
        if problem:
            problems.append(f"draw {number}: {problem}")
    assert not problems, "\n".join([f"{len(problems)} of {count} differ", *problems[:5]])
    # Stoker accepts more than DALI, but a case that DALI mostly refuses shows little.
    assert len(refusals) <= count // 4, "\n".join([f"DALI refused {len(refusals)}", *refusals[:3]])
