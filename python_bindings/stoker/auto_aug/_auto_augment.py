"""AutoAugment's policies, and how one is applied."""

from typing import Any

import numpy as np

from .. import fn
from .._errors import ArgumentError
from .._graph import constant
from . import _common, _learned
from . import augmentations as a
from .core import Policy, select, signed_bin
from .core._policy import Step


def auto_augment(
    data: Any,
    policy_name: str = "image_net",
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
) -> Any:
    """Applies "image_net", "reduced_image_net", "reduced_cifar10" or "svhn" to each image.

    The other arguments are those of `rand_augment`.
    """
    if policy_name not in _learned.POLICIES:
        raise ArgumentError(
            f"'policy_name' is {policy_name!r}; use one of {list(_learned.POLICIES)}"
        )
    policy = _policy(policy_name, shape is not None, max_translate_abs, max_translate_rel)
    arguments = _common.image_arguments(
        policy.augmentations.values(), shape=shape, fill_value=fill_value, interp_type=interp_type
    )
    return apply_auto_augment(policy, data, seed, **arguments)


def auto_augment_image_net(data: Any, *args: Any, **kwargs: Any) -> Any:
    """`auto_augment` with the policy "image_net"."""
    return auto_augment(data, "image_net", *args, **kwargs)


def apply_auto_augment(policy: Policy, data: Any, seed: int | None = None, **kwargs: Any) -> Any:
    """Applies your own policy. Each augmentation gets those of `kwargs` that it has."""
    if not isinstance(policy, Policy):
        raise ArgumentError(f"'policy' must be a Policy, not {policy!r:.80}")
    _common.check_suite(list(policy.augmentations.values()), kwargs)
    chosen = _common.draw_index(len(policy.sub_policies), "sub-policy", seed)
    nothing: Step = (a.identity, 0, None)
    for stage in range(max(map(len, policy.sub_policies))):
        steps = [(*steps[stage:], nothing)[0] for steps in policy.sub_policies]
        # The first is for the samples that skip the stage.
        suite = list(dict.fromkeys([a.identity, *(one for one, _, _ in steps)]))
        indices = constant(np.array([suite.index(one) for one, _, _ in steps], np.int32))
        chances = constant(np.array([chance for _, chance, _ in steps], np.float32))
        bins = constant(np.array([magnitude or 0 for _, _, magnitude in steps], np.int32))
        applies = fn.random.coin_flip(
            probability=chances[chosen], seed=_common.seed_for(f"chance {stage}", seed)
        )
        data = select(
            suite,
            indices[chosen] * applies,
            data,
            magnitude_bin=signed_bin(bins[chosen], seed=_common.seed_for(f"sign {stage}", seed)),
            num_magnitude_bins=policy.num_magnitude_bins,
            **kwargs,
        )
    return data


def get_image_net_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The policy that EfficientNet was trained with."""
    return _policy("image_net", use_shape, max_translate_abs, max_translate_rel)


def get_reduced_image_net_policy() -> Policy:
    """The paper's policy for ImageNet."""
    return _policy("reduced_image_net", False, None, None)


def get_reduced_cifar10_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The paper's policy for CIFAR-10."""
    return _policy("reduced_cifar10", use_shape, max_translate_abs, max_translate_rel)


def get_svhn_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The paper's policy for house numbers."""
    return _policy("svhn", use_shape, max_translate_abs, max_translate_rel)


def _policy(key: str, use_shape: bool, absolute: Any, relative: Any) -> Policy:
    suite = [
        *_common.translations(use_shape, absolute, relative, (250, 1.0)),
        *_common.rising_enhancements(),
        a.solarize.augmentation((0, 256)),
        *(a.shear_x, a.shear_y, a.rotate, a.posterize, a.solarize_add),
        *(a.invert, a.equalize, a.auto_contrast),
    ]
    by_name = {one.name: one for one in suite}

    def parse(step: str) -> Step:
        name, probability, *magnitude = step.split()
        return by_name[name], float(probability), int(magnitude[0]) if magnitude else None

    name, table = _learned.POLICIES[key]
    rows = [list(map(parse, row.split(","))) for row in table.strip().splitlines()]
    return Policy(name, _learned.BINS, rows)
