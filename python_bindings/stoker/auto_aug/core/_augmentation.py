"""An operation whose strength is picked from a number of steps."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ... import _options, fn
from ..._conditionals.entry import call_with_conditionals
from ..._errors import ArgumentError
from ..._graph import DataNode, constant

_MOST_BINS = 65536


@dataclass(frozen=True, eq=False)
class SignedBin:
    """A magnitude's bin, and whether to negate the magnitude."""

    bin: Any
    random_sign: DataNode

    def __getitem__(self, index: Any) -> "SignedBin":
        """One of several that were drawn together."""
        chosen = self.bin[index] if isinstance(self.bin, DataNode) else self.bin
        return SignedBin(chosen, self.random_sign[index])


def signed_bin(
    magnitude_bin: Any,
    random_sign: DataNode | None = None,
    seed: int | None = None,
    shape: Any = None,
) -> SignedBin:
    """A `magnitude_bin` with a sign, for the augmentations that have `randomly_negate`.

    `random_sign` is 1 to negate and 0 not to. By default it is drawn, with `seed` and `shape`.
    """
    if random_sign is None:
        random_sign = fn.random.coin_flip(shape=shape, seed=seed)
    return SignedBin(magnitude_bin, random_sign)


def bin_count(value: Any) -> int:
    return _options.integer_within("num_magnitude_bins", value, 1, _MOST_BINS)


@dataclass(frozen=True, eq=False, repr=False)
class Augmentation:
    """An operation on images, and how a magnitude's bin becomes its parameter.

    Args:
        op: Takes the data and the parameter, then any arguments by keyword. It may branch on nodes.
        mag_range: The magnitudes of the first and the last bin, or an array with that of each.
            Without it the parameter is None.
        randomly_negate: Negate the magnitude for half of the samples.
        mag_to_param: Turns a magnitude into a number or an array, when the graph is made.
        param_device: Where the parameter is: "cpu", "gpu", or "auto" for the data's device.
        name: By default that of `op`.
    """

    op: Callable[..., Any]
    mag_range: Any = None
    randomly_negate: bool | None = False
    mag_to_param: Callable[[Any], Any] | None = None
    param_device: str | None = "cpu"
    name: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.op, Augmentation):
            raise ArgumentError(
                f"'{self.op.name}' is an augmentation already; change it with its .augmentation()"
            )
        object.__setattr__(self, "name", self.name or getattr(self.op, "__name__", repr(self.op)))
        object.__setattr__(self, "__doc__", self.op.__doc__)
        try:
            inspect.signature(self.op).bind_partial(None, None)
        except TypeError:
            raise self._error("it must be a function of the data and a parameter") from None
        if self.param_device not in (None, "cpu", "gpu", "auto"):
            raise self._error(
                f'\'param_device\' is {self.param_device!r}; use "cpu", "gpu" or "auto"'
            )

    def __repr__(self) -> str:
        return f"<Augmentation {self.name}, magnitudes {self.mag_range}>"

    def augmentation(self, *args: Any, **changes: Any) -> "Augmentation":
        """A copy with other settings, which are the class's arguments after `op`."""
        names = ("mag_range", "randomly_negate", "mag_to_param", "param_device", "name")
        return replace(self, **dict(zip(names[: len(args)], args, strict=True)), **changes)

    def __call__(
        self,
        data: Any,
        *,
        magnitude_bin: Any = None,
        num_magnitude_bins: int | None = None,
        **kwargs: Any,
    ) -> Any:
        """Applies it at `magnitude_bin`: an integer, a node, or what `signed_bin` returns.

        Of the other arguments, `op` gets those that it has.
        """
        arguments = self._arguments_among(kwargs)
        try:
            inspect.signature(self.op).bind(data, None, **arguments)
        except TypeError as error:
            raise self._error(f"{error}; give it to the call that applies the policy") from None
        parameter = None
        if self.mag_range is not None:
            parameter = self._parameter(magnitude_bin, self._magnitudes(num_magnitude_bins))
            device = data.device if self.param_device == "auto" else self.param_device
            parameter = parameter.gpu() if device == "gpu" else parameter
        return call_with_conditionals(self.op, data, parameter, **arguments)

    def _arguments_among(self, offered: Mapping[str, Any]) -> dict[str, Any]:
        parameters = list(inspect.signature(self.op).parameters.values())
        if parameters[-1].kind == inspect.Parameter.VAR_KEYWORD:
            return dict(offered)
        return {p.name: offered[p.name] for p in parameters[2:] if p.name in offered}

    def _magnitudes(self, count: int | None) -> Any:
        if isinstance(self.mag_range, tuple) and len(self.mag_range) == 2:
            if count is None:
                raise self._error("'num_magnitude_bins' is needed to divide its 'mag_range'")
            first, last = self.mag_range
            return np.linspace(first, last, bin_count(count), dtype=np.float32)
        magnitudes = np.asarray(self.mag_range)
        if magnitudes.ndim == 0 or count not in (None, len(magnitudes)):
            raise self._error(
                f"'mag_range' is {self.mag_range!r:.80}, but must be a tuple of the first and last "
                f"magnitude, or an array with one for each of the {count} bins"
            )
        return magnitudes

    def _parameter(self, chosen: Any, magnitudes: Any) -> DataNode:
        if self.randomly_negate and not isinstance(chosen, SignedBin):
            chosen = signed_bin(chosen)
        index = chosen.bin if isinstance(chosen, SignedBin) else chosen
        if not isinstance(index, DataNode):
            if not isinstance(index, int | np.integer) or not 0 <= index < len(magnitudes):
                raise self._error(
                    f"the magnitude's bin must be from 0 to {len(magnitudes) - 1}, not {index!r}"
                )
            magnitudes, index = magnitudes[index : index + 1], 0
        if not self.randomly_negate:
            return self._table(magnitudes)[index]
        signed = [value for magnitude in magnitudes for value in (magnitude, -magnitude)]
        return self._table(signed)[index * 2 + chosen.random_sign]

    def _table(self, magnitudes: Any) -> DataNode:
        convert = self.mag_to_param or np.asarray
        parameters = [np.asarray(convert(magnitude)) for magnitude in magnitudes]
        if len(kinds := {f"{p.dtype}{list(p.shape)}" for p in parameters}) > 1:
            raise self._error(
                f"'mag_to_param' gives {' and '.join(sorted(kinds))}; give one dtype and shape"
            )
        return constant(np.stack(parameters))

    def _error(self, problem: str) -> ArgumentError:
        return ArgumentError(f"the augmentation '{self.name}': {problem}")
