"""Names a profile's bottleneck, and says what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ._bench_profile import EXECUTOR, Cost, Profile

# Below this load, a thing is idle too often to be the limit.
_SATURATED = 0.6
# Threads that had a CPU for less of their working time were waiting for one.
_STARVED = 0.7
# A megapixel in colour, and how much smaller a result must be for half the scale to serve.
_PHOTOGRAPH_ELEMENTS = 3_000_000
_SHRINKAGE = 8

_SHARDS = "Pack small files into shards, and give the reader shuffle_block_size=1000"


@dataclass(frozen=True)
class Bottleneck:
    kind: str
    #: The name of the operator that matters most, if one does.
    operator: str | None
    summary: str
    advice: list[str]


def diagnose(profile: Profile) -> Bottleneck:
    loads = profile.loads()
    resource = max(loads, key=loads.__getitem__)
    dearest = next((cost for cost in profile.costs() if cost.runs_on == resource), None)
    if loads[resource] < _SATURATED:
        return _queue(profile)
    if resource == "storage":
        return _downloads(loads[resource])
    if resource == "loop" or dearest is None:
        return _loop(profile)
    explain = {"threads": _threads, "python": _python, "workers": _workers, "gpu": _gpu}
    return explain[resource](profile, dearest)


def caveats(profile: Profile) -> Iterator[str]:
    """Why the figures may not hold in training."""
    working = profile.thread_seconds() - profile.blocked_seconds()
    if working > 0.2 * profile.seconds and profile.cpu_seconds < _STARVED * working:
        cause = (
            f"{profile.threads + profile.workers} threads and workers share {profile.cpus} CPUs"
            if profile.threads + profile.workers > profile.cpus
            else "Other programs use the CPUs"
        )
        yield (
            f"{cause}, so a working thread ran only {profile.cpu_seconds / working:.0%} of the "
            "time. The operators' times include that waiting."
        )
    if profile.takes_turns:
        yield (
            "Seeded Python code in this process runs only while the loop waits, so its time adds "
            "to a training step's. seed_generators=False lets it overlap."
        )


def _threads(profile: Profile, dearest: Cost) -> Bottleneck:
    blocked = profile.blocked_seconds() / profile.thread_seconds()
    if blocked > 0.5:
        reader = max(profile.costs(), key=lambda cost: cost.blocked_seconds_per_sample)
        return Bottleneck(
            "storage",
            reader.name,
            f"storage. The threads spend {blocked:.0%} of their time asleep in {reader.label}.",
            [
                "Give the reader read_ahead=True, so that other threads do the waiting.",
                f"{_SHARDS}, or move the data to a faster disk.",
            ],
        )
    advice = list(_operator_advice(profile, dearest))
    dearest_part = f"{dearest.label} takes {dearest.share:.0%} of the work"
    spare = profile.cpus - round(profile.seconds_in("worker") / profile.seconds)
    if profile.threads < spare:
        summary = (
            f"too few threads. The pipeline has {profile.threads} for {profile.cpus} CPUs, and "
            f"{dearest_part}."
        )
        advice.insert(0, f"Raise num_threads to {spare}, less any CPUs that the trainer needs.")
        return Bottleneck("threads", dearest.name, summary, advice)
    advice.append("Use more CPUs, here or on other machines through stoker.ray.")
    return Bottleneck("operator", dearest.name, f"the CPUs are full, and {dearest_part}.", advice)


def _operator_advice(profile: Profile, cost: Cost) -> Iterator[str]:
    decoders = [each for each in profile.costs() if "decoders.image" in each.name]
    for decoder in decoders:
        if _is_shrunk_photograph(profile, decoder):
            yield (
                f"{decoder.label} gives pictures of {decoder.elements_per_sample / 3e6:.1f} "
                "megapixels, which are then made much smaller. For JPEG files, give it "
                "downscale_to, at twice the final size. Or shrink the files once."
            )
    if cost in decoders:
        if profile.unindexed > 0.5:
            yield (
                f"{profile.unindexed:.0%} of the JPEG files had no index yet, as in a first "
                "epoch. Later epochs are faster, and so is the first after `stoker index`."
            )
        yield 'With a GPU, decode JPEG files there: device="mixed", decode_on_gpu=True.'
    elif "decoders." in cost.name:
        yield "Store the data in a form that is cheaper to decode, at the size or rate it is used."
    elif cost.name.startswith("readers."):
        yield f"{_SHARDS}. Compressed shards cost CPU time."
    elif cost.name == EXECUTOR:
        yield "There is little work in a batch. Raise batch_size, or make each sample larger."
    else:
        yield (
            f"Crop or resize before {cost.name}, keep integers until the last operator, or put "
            ".gpu() on its input."
        )


def _is_shrunk_photograph(profile: Profile, decoder: Cost) -> bool:
    return decoder.elements_per_sample >= _PHOTOGRAPH_ELEMENTS and any(
        "resize" in cost.name
        and 0 < cost.elements_per_sample * _SHRINKAGE < decoder.elements_per_sample
        for cost in profile.costs()
    )


def _python(profile: Profile, dearest: Cost) -> Bottleneck:
    advice = {
        "external_source": "Run it in workers: parallel=True, with py_num_workers above 0. Only a "
        "function of a SampleInfo or a BatchInfo can use more than one.",
        "readers.dataset": "Raise py_num_workers above 0.",
    }.get(dearest.name, "Move its work into a readers.dataset, which runs in worker processes.")
    return Bottleneck(
        "python",
        dearest.name,
        f"Python code in this process, above all {dearest.label}.",
        [advice, "Leave decoding, resizing and the like to operators."],
    )


def _workers(profile: Profile, dearest: Cost) -> Bottleneck:
    busy = profile.seconds_in("worker") / profile.seconds
    if profile.workers > 1 and busy < 1.1 and dearest.name == "external_source":
        first = (
            "Only one worker is in use, since an iterable keeps its own position. Make the source "
            "a function of a SampleInfo or a BatchInfo, or use readers.dataset."
        )
    elif profile.workers < profile.cpus:
        first = f"Raise py_num_workers from {profile.workers}; there are {profile.cpus} CPUs."
    else:
        first = "Raise py_num_workers if the code waits for files or a network, and else not."
    return Bottleneck(
        "workers",
        dearest.name,
        f"Python code in the workers, above all {dearest.label}.",
        [first, "Have it return a file's bytes, and leave decoding and resizing to operators."],
    )


def _gpu(profile: Profile, dearest: Cost) -> Bottleneck:
    if profile.seconds_in("gpu_wait") > profile.seconds_in("gpu_stage", "gpu_operator"):
        return Bottleneck(
            "gpu",
            None,
            "the GPU, for which its thread mostly waits.",
            [
                "Upload less: crop and resize first, and convert to floats on the GPU.",
                "Avoid .cpu(), which waits for the GPU. Nsight Systems shows each kernel's time.",
            ],
        )
    return Bottleneck(
        "gpu",
        dearest.name,
        f"the thread that queues work for the GPU, above all {dearest.label}.",
        ["Raise batch_size, or move small operators to the CPU."],
    )


def _downloads(load: float) -> Bottleneck:
    return Bottleneck(
        "storage",
        None,
        f"storage. Batches spend {load:.0%} of their time waiting for their bytes.",
        [
            f"{_SHARDS}, so that one request brings many samples.",
            "For remote data, set STOKER_REMOTE_CACHE_DIRECTORY to keep it on a local disk, and "
            "raise prefetch_queue_depth and STOKER_REMOTE_CONNECTIONS for more requests at once.",
        ],
    )


def _loop(profile: Profile) -> Bottleneck:
    return Bottleneck(
        "loop",
        None,
        "none in the pipeline, which makes batches as fast as an empty loop takes them.",
        [f"For more samples a second, raise batch_size from {profile.batch_size}."],
    )


def _queue(profile: Profile) -> Bottleneck:
    return Bottleneck(
        "queue",
        None,
        "too little work is under way. Nothing is fully used, as the parts wait for each other.",
        [
            f"Raise prefetch_queue_depth from {profile.depth}, or batch_size from "
            f"{profile.batch_size}."
        ],
    )
