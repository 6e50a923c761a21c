"""`fn.readers.parquet`."""

import itertools
import os
from collections.abc import Iterable, Sequence
from typing import Any

from .. import _graph, _options
from .._errors import ArgumentError, DataError, Error, calling_line
from .._workers.dataset import document_reader_arguments
from .._workers.jobs import ExternalNode

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_numbers = itertools.count()


def parquet(
    path: Path | Iterable[Path],
    columns: str | Sequence[str] | None = None,
    *,
    label_column: str | None = None,
    file_root: Path | None = None,
    cache_bytes: int = 512 << 20,
    spill_bytes: int | None = None,
    spill_dir: Path | None = None,
    **arguments: Any,
) -> Any:
    """Reads the rows of Parquet files, such as a Hugging Face dataset's. It needs pyarrow.

    A number keeps its dtype, and each list around it adds an axis. Bytes, UTF-8 strings, and the
    {bytes, path} structs that hold images and audio give uint8. Other values are pickled, for a
    `Loader` field whose name begins with an underscore. A null raises `DataError` for its row.

    Args:
        path: Local files, folders of them, or patterns with braces and wildcards.
        columns: A name gives one node, and a list gives a list. Dots lead into structs, as in
            "objects.bbox". By default a dict holds a node for every column.
        label_column: The column of classes, for `balance_classes` and `class_names`. By default it
            is the first that Hugging Face's metadata calls a `ClassLabel`.
        file_root: The folder for a {bytes, path} whose bytes are null: by default the file's own.
        cache_bytes: The memory for decoded rows that wait for their turn.
        spill_bytes: The room in a temporary file for those that do not fit: by default half of
            what is free. Beyond it, a shuffled epoch decodes row groups again and again.
        spill_dir: Where that file is: by default $TMPDIR, or else /var/tmp.
    """
    label = f"readers.parquet ({calling_line()})"
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError as error:
        raise Error(
            f"{label}: it needs pyarrow, which cannot be imported ({error}); run "
            "`pip install 'stoker[parquet]'`"
        ) from None
    from .cache import CacheSettings
    from .job import ParquetJob
    from .listing import list_files
    from .table import Table

    try:
        if taken := sorted({"num_outputs", "labels", "fingerprint"} & set(arguments)):
            raise ArgumentError(f"there is no argument '{taken[0]}'; see 'columns', 'label_column'")
        settings = CacheSettings(
            _byte_count("cache_bytes", cache_bytes),
            None if spill_bytes is None else _byte_count("spill_bytes", spill_bytes),
            _folder("spill_dir", spill_dir),
        )
        if not isinstance(label_column, str | None):
            raise ArgumentError(f"'label_column' must be a name, not {label_column!r:.80}")
        table = Table(list_files(path), _names(columns), label_column)
        if arguments.get("balance_classes"):
            arguments["labels"] = table.read_classes()
        job = ParquetJob(label, table, settings, _folder("file_root", file_root))
    except ArgumentError as error:
        raise ArgumentError(f"{label}: {error}") from None
    except DataError as error:
        raise DataError(f"{label}: {error}") from None

    arguments["name"] = arguments.get("name") or f"__parquet_{next(_numbers)}"
    arguments.update(
        _size=table.size,
        _class_names=table.class_names or None,
        num_outputs=len(table.columns),
        fingerprint=table.fingerprint,
    )
    nodes = _graph.call("_readers.parquet", [], arguments)
    # Workers would each decode and keep the same row groups.
    sources = frozenset([ExternalNode(nodes[0].name, job, may_use_workers=False, size=table.size)])
    for node in nodes:
        node._sources = sources
    if columns is None:
        return {column.name: node for column, node in zip(table.columns, nodes, strict=True)}
    return nodes[0] if isinstance(columns, str) else nodes


def _names(columns: Any) -> list[str] | None:
    if columns is None:
        return None
    names = [columns] if isinstance(columns, str) else columns
    if not (isinstance(names, Sequence) and names and all(isinstance(n, str) for n in names)):
        raise ArgumentError(f"'columns' must be a name or a list of names, not {columns!r:.80}")
    return list(names)


def _byte_count(name: str, value: Any) -> int:
    if (count := _options.integer(name, value)) < 0:
        raise ArgumentError(f"'{name}' must not be negative, but is {count}")
    return count


def _folder(name: str, value: Any) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str | bytes | os.PathLike) or not os.path.isdir(value):
        raise ArgumentError(f"'{name}' must be a local folder that exists, not {value!r:.200}")
    return os.path.abspath(os.fsdecode(value))


document_reader_arguments(parquet)
