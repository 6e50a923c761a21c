from typing import Any

from . import Inputs, benchmark

SHAPE = [224, 224]


@benchmark
def uniform(x: Inputs) -> Any:
    return x.fn.random.uniform(range=[0, 1])


@benchmark
def uniform_tensor(x: Inputs) -> Any:
    return x.fn.random.uniform(range=[0, 1], shape=SHAPE)


@benchmark
def uniform_integers(x: Inputs) -> Any:
    return x.fn.random.uniform(range=[0, 200], shape=SHAPE, dtype=x.types.INT32)


@benchmark
def uniform_values(x: Inputs) -> Any:
    return x.fn.random.uniform(values=[1.0, 2.0, 5.0], shape=SHAPE)


@benchmark
def normal(x: Inputs) -> Any:
    return x.fn.random.normal()


@benchmark
def normal_tensor(x: Inputs) -> Any:
    return x.fn.random.normal(shape=SHAPE)


@benchmark
def coin_flip(x: Inputs) -> Any:
    return x.fn.random.coin_flip()


@benchmark
def coin_flip_tensor(x: Inputs) -> Any:
    return x.fn.random.coin_flip(probability=0.3, shape=SHAPE)


@benchmark
def choice(x: Inputs) -> Any:
    return x.fn.random.choice(14)


@benchmark
def choice_tensor(x: Inputs) -> Any:
    return x.fn.random.choice(x.noise((10,), "float32"), shape=SHAPE)


@benchmark
def choice_weighted(x: Inputs) -> Any:
    return x.fn.random.choice(4, p=[0.1, 0.2, 0.3, 0.4], shape=SHAPE)
