"""What `stoker bench` makes of a profile. The profiles are made up, so no test depends on time."""

import pytest

from stoker._cli._bench_diagnosis import caveats, diagnose
from stoker._cli._bench_profile import Profile, Total


def spent(category, name, seconds, **more):
    return Total(category, name, "", 1, seconds, seconds, **more)


def profile(*totals, waited=0.99, **changes):
    """One second in which 100 samples came from four threads on four CPUs."""
    settings = {"cpu_seconds": 4.0, "batch_size": 10, "depth": 2, "threads": 4, "cpus": 4}
    totals = [*totals, spent("consumer_wait", "wait for a batch", waited)]
    return Profile(totals, seconds=1.0, samples=100, **(settings | changes))


def images(side, decoding=3.0, resizing=0.8):
    return [
        spent("operator", "decoders.image", decoding, elements=100 * 3 * side**2),
        spent("operator", "resize", resizing, elements=100 * 3 * 224**2),
    ]


DATASET = spent("worker", "readers.dataset", 1.95)
DECODING = ("operator", "decoders.image")
CASES = {
    "decoding": (profile(*images(400)), DECODING, "decode_on_gpu"),
    "first epoch": (profile(*images(400), unindexed=0.9), DECODING, "90% of the JPEG"),
    "photographs": (profile(*images(3000)), DECODING, "9.0 megapixels"),
    "photographs in resize": (
        profile(*images(3000, 1, 2.9)),
        ("operator", "resize"),
        "downscale_to",
    ),
    "one thread": (
        profile(*images(400, 0.7, 0.25), threads=1),
        ("threads", "decoders.image"),
        "Raise num_threads to 4",
    ),
    "one thread beside busy workers": (
        profile(*images(400, 0.7, 0.29), spent("worker", "f", 2.9), threads=1, workers=4),
        DECODING,
        "more CPUs",
    ),
    "a slow disk": (
        profile(spent("reader", "readers.file", 3.5, blocked_seconds=3.4), *images(400, 0.3, 0.1)),
        ("storage", "readers.file"),
        "read_ahead=True",
    ),
    "a reader that computes": (
        profile(spent("reader", "readers.file", 3.5, blocked_seconds=0.1)),
        ("operator", "readers.file"),
        "shards",
    ),
    "a slow server": (
        profile(spent("storage_wait", "wait for storage", 1.8), *images(400, 0.3, 0.1)),
        ("storage", None),
        "STOKER_REMOTE_CACHE_DIRECTORY",
    ),
    "a source": (
        profile(spent("python", "external_source", 0.95), *images(400, 0.9, 0.1)),
        ("python", "external_source"),
        "parallel=True",
    ),
    "a source on the loop's thread": (
        profile(spent("python", "external_source", 0.9), waited=0.05),
        ("python", "external_source"),
        "parallel=True",
    ),
    "a function": (
        profile(spent("python", "python_function", 0.9)),
        ("python", "python_function"),
        "readers.dataset",
    ),
    "few workers": (profile(DATASET, workers=2), ("workers", "readers.dataset"), "from 2"),
    "a worker for each CPU": (
        profile(DATASET, workers=2, cpus=2),
        ("workers", "readers.dataset"),
        "if the code waits",
    ),
    "an iterable in workers": (
        profile(
            spent("worker", "external_source", 0.98),
            spent("worker_wait", "external_source", 0.97),
            workers=4,
        ),
        ("workers", "external_source"),
        "Only one worker",
    ),
    "kernels": (
        profile(spent("gpu_wait", "wait", 0.8), spent("gpu_operator", "resize", 0.1)),
        ("gpu", None),
        "Upload less",
    ),
    "launches": (
        profile(spent("gpu_wait", "wait", 0.1), spent("gpu_operator", "resize", 0.8)),
        ("gpu", "resize"),
        "Raise batch_size",
    ),
    "tiny batches": (profile(*images(8, 0.1, 0.1), waited=0.1), ("loop", None), "from 10"),
    "parts that take turns": (
        profile(spent("python", "python_function", 0.5), *images(400, 1.5, 0.5), depth=1),
        ("queue", None),
        "prefetch_queue_depth from 1",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_names_the_bottleneck_and_its_remedy(case):
    measured, expected, remedy = CASES[case]
    bottleneck = diagnose(measured)
    assert (bottleneck.kind, bottleneck.operator) == expected
    assert remedy in " ".join(bottleneck.advice)
    assert ("downscale_to" in " ".join(bottleneck.advice)) == case.startswith("photographs")
    assert list(caveats(measured)) == []


def test_large_pictures_that_stay_large_are_not_to_be_downscaled():
    assert "downscale_to" not in " ".join(diagnose(profile(images(3000)[0])).advice)


def test_an_operator_is_charged_for_the_threads_that_help_it_and_not_for_what_it_pulls():
    costs = profile(
        Total("operator", "resize", "a.py:2", 1, seconds=3.0, own_seconds=0.5),
        Total("help", "resize", "a.py:2", 1, 1.0, 1.0),
        Total("help_wait", "wait for other threads", "", 1, 0.3, 0.3),
        Total("operator", "decoders.image", "a.py:1", 1, 2.0, 2.0),
        spent("executor", "set up", 0.25),
        spent("help", "set up", 0.25),
    ).costs()
    assert [(cost.label, cost.seconds_per_sample, cost.share) for cost in costs] == [
        ("decoders.image (a.py:1)", 0.02, 0.5),
        ("resize (a.py:2)", 0.015, 0.375),
        ("executor", 0.005, 0.125),
    ]


@pytest.mark.parametrize(("cpus", "cause"), [(4, "Other programs"), (2, "4 threads and workers")])
def test_says_when_the_threads_had_to_wait_for_a_cpu(cpus, cause):
    (note,) = caveats(profile(*images(400), cpu_seconds=1.9, cpus=cpus))
    assert note.startswith(cause) and "50%" in note
