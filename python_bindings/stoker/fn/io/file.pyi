# Written by scripts/generate. Do not edit.

from typing import Any
from stoker._argument_types import Bool, Input, Int
from stoker.pipeline import DataNode

def read(
    filepaths: Input,
    /,
    *,
    name: str | None = None,
    device: str | None = None,
    seed: Int = None,
    preserve: Bool = None,
    bytes_per_sample_hint: object = None,
    use_o_direct: object = None,
    dont_use_mmap: object = None,
) -> DataNode | Any:
    """Reads the file that each sample names.

    A URL works too, but is not read ahead as it is by `readers.file`.

    Inputs:
        filepaths: The bytes of a path, as uint8. Zeros after it are padding.

    Accepted and ignored: use_o_direct, dont_use_mmap.
    """
