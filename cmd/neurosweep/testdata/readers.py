"""Checks that pandas, pyarrow and DuckDB read out/ as neurosweep does."""

import sys
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

PLAIN_TYPES = {"bool", "int64", "double", "string", "list<element: int64 not null>"}


def in_order(table: pa.Table) -> pa.Table:
    keys = [k for k in ("cell", "seed", "neuron", "time_ms") if k in table.column_names]
    return table.sort_by([(key, "ascending") for key in keys])


def check_table(export: Path) -> None:
    folder = Path("out", *export.stem.split("-"))
    want = in_order(pa.ipc.open_file(export).read_all())
    whole = pq.read_table(folder)
    assert {str(t) for t in whole.schema.types} <= PLAIN_TYPES, whole.schema
    for table in (
        whole,
        pq.read_table(list(folder.glob("*.parquet"))),
        pa.Table.from_pandas(pd.read_parquet(folder, dtype_backend="pyarrow")),
        pa.table(duckdb.read_parquet(f"{folder}/*.parquet")),
        pa.table(duckdb.read_parquet(str(folder))),
    ):
        assert in_order(table).cast(want.schema).equals(want), folder


def check_summary(folder: Path) -> None:
    summary = pd.read_parquet(folder / "summary.parquet").set_index("cell")
    cells = pd.read_parquet(folder / "runs").groupby("cell")
    assert summary.runs.equals(cells.size().reindex(summary.index))
    for column in summary.columns:
        result, _, estimate = column.rpartition("_")
        if result not in cells.obj.columns or column in cells.obj.columns:
            continue
        if estimate in ("p", "mean", "sd", "n", "min", "max"):
            how = {"p": "mean", "sd": "std", "n": "count"}.get(estimate, estimate)
            want, tolerance = cells[result].agg(how), 1e-9
        elif estimate in ("median", "q90"):
            want = cells[result].quantile(0.9 if estimate == "q90" else 0.5)
            tolerance = 0.008
        else:
            continue
        want = want.reindex(summary.index)
        np.testing.assert_allclose(summary[column], want, tolerance, 1e-12, True, column)


def check_finished() -> None:
    exports = list(Path().glob("*.arrow"))
    for export in exports:
        check_table(export)
    for folder in Path("out").iterdir():
        check_summary(folder)
    print(len(exports), "tables agree")


def check_live() -> None:
    """Reads without pause until the sweep ends and writes its summary."""
    sizes: set[int] = set()
    deadline = time.monotonic() + 60
    while not Path("out/live/summary.parquet").exists():
        assert time.monotonic() < deadline
        if not any(Path("out/live/runs").glob("*.parquet")):
            time.sleep(0.01)
            continue
        runs = pd.read_parquet("out/live/runs")
        assert runs.seed.is_unique
        recorded = duckdb.sql("SELECT seed FROM 'out/live/spikes/*.parquet'").df()
        assert runs.seed.isin(recorded.seed).all()
        sizes.add(len(runs))
    assert len(sizes) > 1, sizes
    print("saw the table grow")


if __name__ == "__main__":
    {"finished": check_finished, "live": check_live}[sys.argv[1]]()
