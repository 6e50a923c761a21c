"""Says how two runs of a case differ."""

import numpy as np

# Two samples of one distribution are further apart than this once in a million comparisons.
KOLMOGOROV_SMIRNOV_LIMIT = 2.7


def difference_of_values(case, got, expected):
    """None if they agree."""
    if len(got) != len(expected):
        return f"{len(got)} outputs, expected {len(expected)}"
    for output, ((layout, samples), (wanted_layout, wanted)) in enumerate(
        zip(got, expected, strict=True)
    ):
        if layout != wanted_layout:
            return f"output {output} has the layout {layout!r}, expected {wanted_layout!r}"
        wrong, total, worst = 0, 0, 0.0
        for a, b in zip(samples, wanted, strict=True):
            if (a.dtype, a.shape) != (b.dtype, b.shape):
                return f"output {output} is {a.dtype}{a.shape}, expected {b.dtype}{b.shape}"
            a, b = a.astype("float64"), b.astype("float64")
            is_wrong = ~np.isclose(a, b, case.relative, case.tolerance, equal_nan=True)
            wrong, total = wrong + is_wrong.sum(), total + a.size
            worst = np.abs(a[is_wrong] - b[is_wrong]).max(initial=worst)
        if wrong > np.ceil(case.outliers * total):
            return f"output {output}: {wrong} of {total} values differ, by up to {worst:.3g}"
    return None


def difference_of_distributions(case, got, expected):
    """None if a two-sample Kolmogorov-Smirnov test cannot tell any measure apart."""
    kinds = [
        [(layout, samples[0].dtype, samples[0].ndim) for layout, samples in run]
        for run in (got, expected)
    ]
    if kinds[0] != kinds[1]:
        return f"the outputs are {kinds[0]}, expected {kinds[1]}"
    ours, theirs = _measures(case, got), _measures(case, expected)
    for name, a in ours.items():
        b = theirs[name]
        points = np.concatenate([a, b])
        below = [np.searchsorted(values, points, "right") / len(values) for values in (a, b)]
        distance = np.abs(below[0] - below[1]).max()
        if distance * np.sqrt(len(a) * len(b) / len(points)) > KOLMOGOROV_SMIRNOV_LIMIT:
            means = f"with the means {a.mean():.4g} and {b.mean():.4g}"
            return f"the distributions of {name} are {distance:.3f} apart, {means}"
    return None


def _measures(case, run):
    rows = [case.measure(*outputs) for outputs in zip(*(s for _, s in run), strict=True)]
    return {
        name: np.sort(np.concatenate([np.ravel(row[name]) for row in rows]).astype("float64"))
        for name in rows[0]
    }
