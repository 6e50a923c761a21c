"""A function that branches on nodes gives what it gives when Python calls it on each sample."""

import importlib
import linecache

import numpy as np
import pytest
from conditional_programs import PROGRAMS, Base, early_returns, if_and_else
from support import build, values

import stoker
from stoker import ArgumentError, fn, types
from stoker.pipeline import do_not_convert

NUMBERS = list(range(-3, 9))


def numbers(batch=NUMBERS):
    return fn.external_source(lambda: [np.array(number, "int32") for number in batch])


def run(graph, batch_size=None, **options):
    size = batch_size or len(NUMBERS)
    outputs = build(graph, batch_size=size, enable_conditionals=True, **options).run()
    return [values(output.as_cpu()) for output in outputs]


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("batch", [NUMBERS, [8, 8], [-3]], ids=["mixed", "alike", "one"])
def test_equals_python(function, batch):
    expected = [function(number) for number in batch]
    assert run(lambda: function(numbers(batch)), len(batch)) == [expected]


def test_a_long_chain_of_elif(tmp_path, monkeypatch):
    cases = "".join(f"    elif x == {n}:\n        y = {n * n}\n" for n in range(60))
    source = (
        f"def f(x):\n    if x < 0:\n        y = -1\n{cases}    else:\n        y = 0\n    return y"
    )
    (tmp_path / "long_chain.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    f = importlib.import_module("long_chain").f
    assert run(lambda: f(numbers())) == [[f(number) for number in NUMBERS]]


def test_a_plain_function_that_is_too_long_to_rewrite_still_runs(tmp_path, monkeypatch):
    cases = "".join(f"    elif n == {n}:\n        return {n * n}\n" for n in range(300))
    (tmp_path / "long_table.py").write_text(f"def f(n):\n    if n < 0:\n        pass\n{cases}")
    monkeypatch.syspath_prepend(tmp_path)
    f = importlib.import_module("long_table").f
    assert run(lambda: numbers([1]) + f(9), 1) == [[82]]


@pytest.mark.parametrize(
    "edit", [("+ (", "- ("), ("(1, 2)", "(1, 3)"), ("    x = -x", "x = -x")], ids=range(3)
)
def test_a_file_that_changed_is_run_only_once_it_is_reloaded(tmp_path, monkeypatch, edit):
    source = "def f(x):\n    if x > 0:\n        x = x + (1, 2)[1]\n        x = -x\n    return x\n"
    path = tmp_path / f"edited_{tmp_path.name}.py"
    path.write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    module = importlib.import_module(path.stem)
    path.write_text(source.replace(*edit))
    with pytest.raises(ArgumentError, match="unchanged"):
        run(lambda: module.f(numbers()))
    path.write_text(source.replace(*edit).replace("> 0", "> 0 + 1"))
    importlib.reload(module)
    assert run(lambda: module.f(numbers())) == [list(map(module.f, NUMBERS))]


def test_a_cell_of_a_notebook(monkeypatch):
    lines = ["import operator\n", "def f(x):\n", "    return operator.neg(x) if x > 0 else x\n"]
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, lines, "<cell>"))
    names = {}
    for statement in lines[0], "\n" + "".join(lines[1:]):
        exec(compile(statement, "<cell>", "exec"), names)
    assert run(lambda: names["f"](numbers())) == [[-abs(number) for number in NUMBERS]]


def test_python_functions_and_batch_operators_see_only_their_samples():
    seen = []

    def note(x):
        seen.append(int(x))
        return np.arange(x, dtype="int32")

    def graph():
        x = numbers([1, 5, 3, 0])
        row = fn.stack(x)
        if x > 2:
            row = fn.pad(fn.python_function(x, function=note), fill_value=-1)
        if x > 100:
            row = fn.pad(fn.python_function(x, function=note))
        return row

    assert run(graph, 4, prefetch_queue_depth=1) == [[[1], [0, 1, 2, 3, 4], [0, 1, 2, -1, -1], [0]]]
    assert seen == [5, 3]


@pytest.mark.parametrize("policy", ["skip", "substitute"])
def test_bad_samples_in_a_branch(tmp_path, policy):
    for index in range(8):
        np.save(tmp_path / f"{index}.npy", np.arange(index + 1, dtype="int32"))
    (tmp_path / "2.npy").write_bytes((tmp_path / "2.npy").read_bytes()[:-2])

    def refuse_five(row):
        if len(row) == 5:
            raise stoker.DataError("five")
        return row

    def graph():
        row = fn.readers.numpy(file_root=tmp_path)
        if row[-1] % 2 == 0:
            row = fn.python_function(row + 1, function=refuse_five) * 10
        return row

    [rows] = run(graph, 8, on_error=policy)
    good = {n: [(k + 1) * 10 if n % 2 else k for k in range(n)] for n in (1, 2, 4, 6, 7, 8)}
    assert all(row == good[len(row)] for row in rows)
    assert {len(row) for row in rows} == set(good)
    assert len(rows) == (6 if policy == "skip" else 8)


@pytest.mark.parametrize("is_constant", [False, True])
def test_a_shape_is_an_error_only_for_samples_that_take_the_branch(is_constant):
    def graph(limit):
        row = np.arange(4, dtype="int32")
        data = types.Constant(row) if is_constant else fn.external_source(lambda: [row, row])
        if numbers([1, 2]) > limit:
            data = data + np.ones(3, "int32")
        return data

    assert run(lambda: graph(5), 2) == [[[0, 1, 2, 3]] * 2]
    with pytest.raises(ArgumentError, match=r"test_conditionals.py:\d+.*\(4,\) and \(3,\)"):
        run(lambda: graph(1), 2)


def test_draws_do_not_depend_on_which_samples_take_a_branch():
    def graph(limit):
        angle = 0
        if fn.random.uniform(range=[0, 1]) < limit:
            angle = fn.random.uniform(range=[1, 2])
        return angle

    [some], [every] = run(lambda: graph(0.5), 64), run(lambda: graph(1), 64, num_threads=1)
    assert 16 < some.count(0) < 48
    assert all(a in (0, b) for a, b in zip(some, every, strict=True))


def test_serialization():
    def graph():
        x = fn.random.uniform(range=[-3, 9], dtype=types.INT32)
        return x, early_returns(x)

    stored = build(graph, batch_size=32, enable_conditionals=True).serialize()
    x, y = map(values, stoker.Pipeline.deserialize(stored).run())
    assert y == list(map(early_returns, x))


def set_in_one_branch(x):
    if x:
        y = x + 1
    return y


def item_set_in_one_branch(x):
    options = {}
    if x:
        options["shift"] = 1
    return x + options.get("shift", 0)


def different_dtypes(x):
    y = fn.cast(x, dtype=types.UINT8)
    if x:
        y = x * 0.5
    return y


def different_kinds(x):
    mode = "nearest"
    if x:
        mode = "linear"
    return x + len(mode)


def different_attributes(x):
    holder = Base()
    holder.mode = "nearest"
    if x:
        holder.mode = None
    return x + len(holder.mode)


def returns_nothing(x):
    if x:
        return x
    return None


def leaks(x):
    kept = []
    if x:
        kept.append(x + 1)
    return kept[0]


def breaks(x):
    for _ in range(2):
        if x:
            break
    return x


def branches_on_a_vector(x):
    return x if fn.stack(x, x) else -x


@do_not_convert
def unconverted(x):
    return x if x else -x


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (set_in_one_branch, r"'y' has no value after .*conditionals.py:\d+: only one branch"),
        (item_set_in_one_branch, "the item 'shift' has no value .* only one branch"),
        (different_dtypes, "the branches give float32 and uint8"),
        (different_kinds, "'mode' has no value .* 'linear' and the other 'nearest'"),
        (different_attributes, "the attribute 'mode' has no value"),
        (returns_nothing, "the function's result .* a node and the other None"),
        (leaks, "exists only for the samples that take a branch"),
        (breaks, "this 'break' would depend on the node"),
        (branches_on_a_vector, r"one number for each sample, but this has the shape \(2,\)"),
        (unconverted, "no truth value"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_mistakes(function, message):
    with pytest.raises(ArgumentError, match=message):
        run(lambda: function(numbers()))
    assert run(lambda: numbers() + 1) == [[number + 1 for number in NUMBERS]]


def test_without_the_option_the_error_names_it():
    with pytest.raises(ArgumentError, match="enable_conditionals=True"):
        build(lambda: if_and_else(numbers()))
