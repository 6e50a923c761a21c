"""Compares Stoker with DALI itself, which is found here or through STOKER_DALI_PYTHON."""

import contextlib
import importlib.util
import os
import sys

import pytest
from dali_cases import all_cases
from dali_cases._compare import difference_of_distributions, difference_of_values
from dali_cases._draw import run_case
from dali_cases._peer import DaliError, Peer

import stoker
from stoker import _dali_names, _graph, _operator_functions

FACTOR = int(os.environ.get("STOKER_FUZZ_FACTOR", "1"))

_NEEDS_CODECS = "DALI needs a further library for it, and it shares the plain operator's code"
#: The operators of both libraries that no case needs to call, each with the reason.
WITHOUT_CASES = {
    "experimental.decoders.image": _NEEDS_CODECS,
    "experimental.decoders.image_crop": _NEEDS_CODECS,
    "experimental.decoders.image_random_crop": _NEEDS_CODECS,
    "experimental.decoders.image_slice": _NEEDS_CODECS,
    "experimental.peek_image_shape": _NEEDS_CODECS,
}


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


def test_every_operator_that_dali_has_too_is_called_by_a_case(monkeypatch):
    called, call = set(), _graph.call

    def record(operator, inputs, arguments, *rest, **more):
        called.add(f"math.{arguments['op']}" if operator == "_arithmetic" else operator)
        return call(operator, inputs, arguments, *rest, **more)

    monkeypatch.setattr(_graph, "call", record)
    for name, case in all_cases().items():
        for number in range(min(case.seeds, 10)):
            with contextlib.suppress(stoker.ArgumentError):
                run_case("stoker", name, case, number, batch_size=3)
    own = {schema["name"] for schema in _operator_functions.public_schemas()}
    shared = own & set(_dali_names.OPERATORS) | {f"math.{name}" for name in stoker.math.__all__}
    assert sorted(shared - called) == sorted(WITHOUT_CASES)
