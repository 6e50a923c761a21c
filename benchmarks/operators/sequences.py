from typing import Any

from . import Inputs, benchmark


@benchmark
def per_frame(x: Inputs) -> Any:
    return x.fn.per_frame(x.noise((16,), "float32"))
