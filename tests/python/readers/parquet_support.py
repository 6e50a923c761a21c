"""Writes Parquet files, and reads them with `readers.parquet`."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from support import build

from stoker import fn

FILE_TYPE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def write_table(path, columns, features=None, **options):
    table = pa.table(columns)
    if features is not None:
        metadata = {"huggingface": json.dumps({"info": {"features": features}})}
        table = table.replace_schema_metadata(metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, **options)
    return path


def parquet_pipeline(path, columns, batch_size=1, on_error="raise", **arguments):
    def graph():
        return tuple(fn.readers.parquet(path, columns, name="table", **arguments))

    return build(graph, batch_size=batch_size, on_error=on_error)


def read_column(path, name, **arguments):
    size = parquet_pipeline(path, [name], **arguments).epoch_size("table")
    return [np.array(row) for row in parquet_pipeline(path, [name], size, **arguments).run()[0]]


def class_label(*names):
    return {"names": names, "_type": "ClassLabel"}
