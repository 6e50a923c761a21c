"""`fn.readers.parquet`. Only `reader` may be imported without pyarrow."""
