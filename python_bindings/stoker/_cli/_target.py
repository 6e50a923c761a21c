"""What a subcommand works on: a folder of images, or a function that gives a pipeline."""

import argparse
import contextlib
import inspect
import os
from collections.abc import Callable, Iterator
from typing import Any

from .. import _native, _options, fn
from .._errors import ArgumentError
from .._pipeline import Pipeline
from .._pipeline_def import pipeline_def
from . import _script

DEFAULT_BATCH_SIZE = 64
#: The `file_filters` for a folder. The reader's own would also take sounds.
IMAGE_PATTERNS = [
    f"*.{extension}"
    for extension in [
        "jpg",
        "jpeg",
        "jfif",
        "png",
        "bmp",
        "tif",
        "tiff",
        "pnm",
        "ppm",
        "pgm",
        "pbm",
        "jp2",
        "webp",
        "gif",
        "avif",
    ]
]
#: The arguments of `Pipeline` with which no number of bad samples stops it.
SKIP_BAD_SAMPLES: dict[str, Any] = {"on_error": "skip", "max_bad_samples": 2**62}
_KINDS = "give a folder of images, or FILE.py:FUNCTION"


class Target:
    def __init__(self, arguments: argparse.Namespace) -> None:
        #: As the user wrote it.
        self.name: str = arguments.target
        #: The `file_root` to read, or None if the target is a function.
        self.folder: str | None = None
        self._texts = dict(arguments.arg)
        options = {
            "batch_size": arguments.batch_size,
            "num_threads": arguments.threads,
            "seed": arguments.seed,
        }
        self._options = {name: value for name, value in options.items() if value is not None}
        self._function: Any = None
        self._file, _, self._function_name = self.name.rpartition(":")
        self._start = ""
        if os.path.isdir(self.name) or not self._file.endswith(".py"):
            self.folder = _checked_folder(self.name)
            if self._texts:
                raise ArgumentError("--arg is for a function, but the target is a folder")
        else:
            self._start = os.getcwd()

    def path(self, given: str) -> str:
        """A path from the command line, which still holds if the user's file changes folder."""
        return given and os.path.join(self._start, given)

    def pipeline(self, for_folder: Callable[[str], Any], **options: Any) -> Pipeline:
        """A new pipeline. The user's function may have built it.

        Args:
            for_folder: Is called with the folder, if the target is one, and returns output nodes.
            options: Arguments of `Pipeline`. They replace the function's own, and are replaced by
                those on the command line.
        """
        options |= self._options
        with _imposed(options):
            if self.folder is not None:
                return pipeline_def(for_folder)(self.folder)
            if self._function is None:
                self._function = _script.load(self._file, self._function_name)
            offered = {
                "batch_size": DEFAULT_BATCH_SIZE,
                "num_threads": _native.available_cpus(),
                "device_id": 0 if _native.gpu_count() else None,
                "seed": 0,
            }
            return _script.call(self._function, self.name, self._texts, options, offered)


def random_crops(folder: str, side: int) -> tuple[Any, Any]:
    """A folder's shuffled images and their labels, cropped and resized as for a classifier."""
    files, labels = fn.readers.file(
        file_root=folder, file_filters=IMAGE_PATTERNS, random_shuffle=True
    )
    return fn.resize(fn.decoders.image_random_crop(files), size=[side, side]), labels


def _checked_folder(name: str) -> str:
    """Leaves URLs and zip archives to the reader."""
    if name.endswith(".py") and not os.path.isdir(name):
        raise ArgumentError(f'name a function too, as in "{name}:train"{_script.candidates(name)}')
    if "://" in name or ".zip" in name.lower() or os.path.isdir(name):
        return name
    if os.path.exists(name):
        raise ArgumentError(f'"{name}" is not a folder; {_KINDS}')
    raise ArgumentError(f'there is no folder "{name}"; {_KINDS}')


@contextlib.contextmanager
def _imposed(options: dict[str, Any]) -> Iterator[None]:
    """Gives these arguments to every `Pipeline` that is made meanwhile.

    A function may choose its own and build the pipeline, after which they could not be changed.
    """
    construct = Pipeline.__init__
    signature = inspect.signature(construct)

    def imposing(*values: Any, **keywords: Any) -> None:
        call = signature.bind(*values, **keywords)
        given = call.arguments
        given.update(options)
        if _options.count("batch_size", given.get("batch_size")) is None:
            given["batch_size"] = DEFAULT_BATCH_SIZE
        if _options.seed(given.get("seed")) is None and given.get("checkpoint") is None:
            given["seed"] = 0
        construct(*call.args, **call.kwargs)

    Pipeline.__init__ = imposing  # type: ignore[method-assign]
    try:
        yield
    finally:
        Pipeline.__init__ = construct  # type: ignore[method-assign]
