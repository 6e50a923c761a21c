"""`Pipeline`: a graph with its options, and the executor and Python workers that run it.

Each module here has one base class of it, which is a base of nothing else.
"""

from .older import Older
from .readers import Readers
from .showing import Showing
from .state import ARGUMENTS
from .storage import Storage

__all__ = ["ARGUMENTS", "Pipeline"]


class Pipeline(Older, Readers, Showing, Storage):
    """A graph of operators, and the threads that run it.

    Make one with `pipeline_def`, call operators inside `with pipe:` and give their results to
    `set_outputs`, or subclass it and override `define_graph`. The output depends on the graph, the
    data and the seed, and not on threads or prefetching.

    Args:
        batch_size: Samples in a batch.
        num_threads: Worker threads. By default, the CPUs that this process may use.
        device_id: The GPU, if the graph uses one. By default it is the current device of the thread
            that builds the pipeline. With `types.CPU_ONLY_DEVICE_ID`, using one is an error.
        seed: Decides sample order and random numbers. By default it is random.
        exec_pipelined: False is the same as `prefetch_queue_depth=1`.
        prefetch_queue_depth: Batches that are being made or are ready, ahead of `run`. By default
            2, or with `readers.dataset` 2 for each Python worker (at most 4 if a GPU is used).
        on_error: What a sample's `DataError` does. "raise" fails its batch, "skip" leaves the
            sample out, and "substitute" reads another in its place. See `bad_samples`.
        max_bad_samples: How many may be skipped or substituted before that is an error.
        checkpoint: Go on from what `checkpoint()` or an iterator's `checkpoints()` returned.
            Without `seed`, the pipeline takes the checkpoint's.
        py_num_workers: Processes that run `readers.dataset` and parallel `external_source`. With 0
            they run in this process.
        py_start_method: How those start: "fork", "forkserver" or "spawn".
        py_timeout: The seconds after which a worker that finishes no sample is an error, or None.
        output_dtype, output_ndim, output_layout: What the outputs must have, for all or for each.

    DALI's other arguments tune its executor, and are accepted and ignored.
    """

    __module__ = "stoker.pipeline"
