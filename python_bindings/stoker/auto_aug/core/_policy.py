"""A list of sub-policies."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._errors import ArgumentError
from ._augmentation import Augmentation, bin_count

#: An augmentation, its probability, and its magnitude's bin if it has magnitudes.
Step = tuple[Augmentation, float, int | None]


class Policy:
    """Sub-policies, of which each image gets one at random.

    A sub-policy is a list of steps `(augmentation, probability, magnitude_bin)`, taken in order.
    The bin is None for an augmentation without magnitudes.
    """

    __module__ = "stoker.auto_aug.core.policy"

    def __init__(
        self, name: str, num_magnitude_bins: int, sub_policies: Sequence[Sequence[Step]]
    ) -> None:
        self.name = name
        self.num_magnitude_bins = bin_count(num_magnitude_bins)
        if not isinstance(sub_policies, list | tuple) or not all(
            isinstance(steps, list | tuple) for steps in sub_policies
        ):
            raise ArgumentError(f"the policy '{name}': 'sub_policies' must be a list of lists")
        self.sub_policies = tuple(tuple(map(self._checked, steps)) for steps in sub_policies)

    @property
    def augmentations(self) -> dict[str, Augmentation]:
        """Those that it uses, by name. Different ones that share a name are numbered."""
        used = dict.fromkeys(step[0] for steps in self.sub_policies for step in steps)
        counts = Counter(one.name for one in used)
        named = {
            str(one.name) if counts[one.name] == 1 else f"{number}__{one.name}": one
            for number, one in enumerate(used)
        }
        return dict(sorted(named.items()))

    def __repr__(self) -> str:
        return f"<Policy {self.name} of {len(self.sub_policies)} sub-policies>"

    def _checked(self, step: Any) -> Step:
        def refuse(problem: str) -> ArgumentError:
            return ArgumentError(f"the policy '{self.name}': the step {step!r:.200} {problem}")

        if not isinstance(step, list | tuple) or len(step) != 3:
            raise refuse("must be (augmentation, probability, magnitude_bin)")
        one, probability, magnitude = step
        if not isinstance(one, Augmentation):
            raise refuse("must start with a function that has the decorator @augmentation")
        if not isinstance(probability, int | float | np.number) or not 0 <= probability <= 1:
            raise refuse("needs a probability from 0 to 1")
        if one.mag_range is not None and magnitude not in range(self.num_magnitude_bins):
            raise refuse(f"needs a magnitude's bin from 0 to {self.num_magnitude_bins - 1}")
        return one, float(probability), magnitude
