import copy
import pickle

import numpy as np
import pytest
from older_support import output_of
from support import build, take, values

from stoker import ArgumentError, _dali_names, fn, ops, tfrecord, types


def test_every_function_has_a_documented_class():
    for path, function in fn._namespace.members.items():
        made = eval(f"ops.{_dali_names.class_path(path)}")
        assert made.__doc__ == function.__doc__
        assert pickle.loads(pickle.dumps(made)) is made


def test_classes_are_made_only_when_they_are_used():
    program = (
        "import sys, stoker; before = 'stoker.ops' in sys.modules\n"
        "from stoker.ops.readers import File; print(before, File is stoker.ops.FileReader)"
    )
    assert output_of("-c", program).split() == ["False", "True"]


def test_an_object_draws_anew_for_each_call_unless_it_has_a_seed():
    plain, seeded = ops.random.Uniform(), ops.Uniform(seed=5)
    a, b, c, d = map(values, build(lambda: (plain(), plain(), seeded(), seeded())).run())
    assert a != b
    assert c == d
    assert [a, b] == list(map(values, build(lambda: (fn.uniform(), fn.uniform())).run()))


def test_the_arguments_of_constructor_and_call_are_merged():
    normal = ops.random.Normal(mean=None, stddev=0, name="first")
    nodes = normal(mean=3, stddev=None), copy.deepcopy(normal)(mean=fn.ones(), name="second")
    assert [node.name for node in nodes] == ["first", "second"]
    assert list(map(values, build(lambda: nodes).run())) == [[3, 3], [1, 1]]
    assert (normal.device, normal.preserve) == ("cpu", False)
    assert ops.ImageDecoder(device="mixed").device == "mixed"


def test_a_constructor_keeps_the_values_that_it_was_given():
    shape, made = [0], []
    for shape[0] in (1, 2):
        made.append(ops.Uniform(values=[3], shape=shape, device="support"))
    outputs = build(lambda: [one() for one in made], batch_size=1).run()
    assert list(map(values, outputs)) == [[[3]], [[3, 3]]]


def test_a_list_of_inputs_gives_a_list():
    pipe = build(lambda: ops.Cast(dtype=types.UINT8)([fn.full(1.0), fn.full(300.0)]))
    assert list(map(values, pipe.run())) == [[1, 1], [255, 255]]


def test_constructors_with_positional_arguments():
    source = ops.ExternalSource(lambda: (np.int32([1, 2]), np.int32([10, 20])), 2)
    add_and_subtract = ops.PythonFunction(lambda a, b: (a + b, a - b), 2)
    chain = ops.Compose([source, add_and_subtract, lambda a, b: a * b])
    assert take(build(lambda: chain()), 1) == [[-99, -396]]
    assert len(ops.Compose([source, add_and_subtract])()) == 2


def test_the_tfrecord_reader_gives_a_dict():
    features = {"label": tfrecord.FixedLenFeature([1], tfrecord.int64, -1)}
    assert ops.TFRecordReader("a", "a.idx", features)(name="Reader")["label"].name == "Reader"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda: ops.Flip(vertical=1)(fn.ones(), vertical=0),
            r"test_ops.py:\d+.*'vertical' already",
        ),
        (lambda: ops.Flip(vertcal=1)(fn.ones()), r"test_ops.py:\d+.*did you mean 'vertical'"),
        (lambda: ops.Flip(fn.ones()), "by keyword"),
        (lambda: ops.PythonFunction(abs, function=min), "'function' already"),
        (lambda: ops.Compose([]), "a list of operators"),
        (lambda: ops.Compose(ops.Flip()), "a list of operators"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(ArgumentError, match=message):
        mistake()
