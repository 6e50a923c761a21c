"""Branches on the GPU give what Python gives for each sample."""

import numpy as np
import pytest
from support import build, values

from stoker import ArgumentError, fn

BATCHES = [[1, 5, 0, 3, 4, 2], [4, 5, 4, 5, 4, 4], [0, 0, 1, 0, 0, 1]]


def rows(batch):
    return [np.arange(length + 1, dtype="int32") for length in batch]


def check(graph, reference):
    def outputs():
        lengths = fn.external_source(np.array(BATCHES, "int32"))
        return graph(lengths, fn.external_source(map(rows, BATCHES)))

    pipe = build(outputs, batch_size=6, enable_conditionals=True)
    for batch in BATCHES:
        expected = [reference(*pair).tolist() for pair in zip(batch, rows(batch), strict=True)]
        assert values(pipe.run()[0].as_cpu()) == expected


def nested(length, row):
    if length > 1:
        row = row * 2
        if length > 3:
            row = row[1:] + length
    return row


def test_nested_branches():
    check(lambda length, row: nested(length, row.gpu()), nested)


def test_a_condition_on_the_gpu():
    check(lambda length, row: nested(length.gpu(), row.gpu()) + 0, nested)


def test_transfers_inside_a_branch():
    def graph(length, row):
        if length > 3:
            return ((row + 1).gpu() * 3).cpu() - 1
        if length == 2:
            return (row + 5).gpu()
        return row

    check(graph, lambda n, row: (row + 1) * 3 - 1 if n > 3 else row + 5 * (n == 2))


def test_only_samples_in_the_branch_can_fail():
    def divide(length, row):
        return row // length if length else row

    check(lambda length, row: divide(length, row.gpu()), divide)
    with pytest.raises(ArgumentError, match=r"sample 2 of the batch.*zero"):
        check(lambda n, row: row.gpu() // n if n < 4 else row.gpu(), lambda n, row: row)
