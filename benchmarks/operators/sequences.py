from typing import Any

from . import Inputs, benchmark


@benchmark
def per_frame(x: Inputs) -> Any:
    return x.fn.per_frame(x.noise((16,), "float32"))


def _video(x: Inputs) -> Any:
    return x.noise((8, 224, 224, 3), "uint8", "FHWC")


@benchmark
def element_extract(x: Inputs) -> Any:
    return x.fn.element_extract(_video(x), element_map=[0, 7])


@benchmark
def sequence_rearrange(x: Inputs) -> Any:
    return x.fn.sequence_rearrange(_video(x), new_order=[5, 0, 3, 3, 7, 1])


@benchmark
def batch_permutation(x: Inputs) -> Any:
    return x.fn.batch_permutation(no_fixed_points=True)


@benchmark
def permute_batch(x: Inputs) -> Any:
    return x.fn.permute_batch(x.images(), indices=x.fn.batch_permutation())
