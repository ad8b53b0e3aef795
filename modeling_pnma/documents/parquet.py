"""Reads the rows of a Parquet file, a batch at a time."""

import math
from collections.abc import Iterator
from typing import IO

from ..errors import PnmaError
from .records import Row

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20


def parquet_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """Values keep their types, and NaN, which JSON lacks, becomes None. `stream` must be able to seek."""
    import pyarrow
    import pyarrow.parquet

    number = 0
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            for cells in batch.to_pylist():
                number += 1
                cells |= {key: None for key, value in cells.items() if isinstance(value, float) and math.isnan(value)}
                yield Row(number, cells, batch.nbytes // batch.num_rows + 1)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise PnmaError(f"{name}: not a readable Parquet file: {error}") from None
