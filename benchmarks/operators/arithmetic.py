from typing import Any

from . import Inputs, benchmark

FUNCTIONS = [
    "abs",
    "fabs",
    "floor",
    "ceil",
    "sqrt",
    "rsqrt",
    "cbrt",
    "exp",
    "log",
    "log2",
    "log10",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
]
BINARY_FUNCTIONS = ["atan2", "pow", "fpow", "min", "max"]


def _crops(x: Inputs, dtype: str = "uint8") -> Any:
    return x.noise((224, 224, 3), dtype, "HWC")


def _add_function(name: str, operands: int) -> None:
    def graph(x: Inputs) -> Any:
        low = 1.0 if name == "acosh" else 0.01

        def make() -> Any:
            return x.rng.uniform(low, low + 0.98, (80, 1000)).astype("float32")

        return getattr(x.math, name)(*[x.data(make) for _ in range(operands)])

    graph.__name__ = name
    benchmark(graph)


for _name in FUNCTIONS + BINARY_FUNCTIONS:
    _add_function(_name, 2 if _name in BINARY_FUNCTIONS else 1)


@benchmark
def add(x: Inputs) -> Any:
    return _crops(x) + _crops(x)


@benchmark
def add_float(x: Inputs) -> Any:
    return _crops(x, "float32") + _crops(x, "float32")


@benchmark
def negate(x: Inputs) -> Any:
    return -_crops(x, "float32")


@benchmark
def invert(x: Inputs) -> Any:
    return x.types.Constant(255, x.types.UINT8) - _crops(x)


@benchmark
def scale(x: Inputs) -> Any:
    return _crops(x) * x.noise((), "float32")


@benchmark
def divide(x: Inputs) -> Any:
    return _crops(x) / 255


@benchmark
def floor_divide(x: Inputs) -> Any:
    return _crops(x) // 3


@benchmark
def square(x: Inputs) -> Any:
    return _crops(x, "float32") ** 2


@benchmark
def compare(x: Inputs) -> Any:
    return _crops(x) > x.noise((), "uint8")


@benchmark
def mask_bits(x: Inputs) -> Any:
    return _crops(x) & x.noise((), "uint8")


@benchmark
def clamp(x: Inputs) -> Any:
    return x.math.clamp(_crops(x, "float32"), 10, 200)


@benchmark
def per_channel(x: Inputs) -> Any:
    return (_crops(x) - x.noise((3,), "uint8")) * x.noise((3,), "float32")


@benchmark
def per_pixel(x: Inputs) -> Any:
    return _crops(x) * x.noise((224, 224, 1), "float32", "HWC")


@benchmark
def select(x: Inputs) -> Any:
    images, white = _crops(x), x.types.Constant(255, x.types.UINT8)
    is_dark = images < x.noise((), "uint8")
    return is_dark * images + (is_dark ^ True) * (white - images)
