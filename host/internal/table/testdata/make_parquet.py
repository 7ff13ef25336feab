"""Writes the Parquet files of this folder with pandas and pyarrow."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

study = pd.DataFrame(
    {
        "patient_id": [17, 4, 9, 30],
        "age": [50.0, None, 20.0, 20.0],
        "site": ["south", "NA", None, "south"],
        "stage": pd.Categorical([2, 1, 2, 1]),
        "smokes": [True, False, False, True],
        "y": [1.5, 2.0, -1.0, 0.0],
    }
)
study.set_index("patient_id").to_parquet("study.parquet", row_group_size=3)

types = {
    "small": pa.array([-3, 4], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 1], pa.uint32()),
    "single": pa.array([0.5, -2], pa.float32()),
    "money": pa.array([decimal.Decimal("-12.34"), decimal.Decimal("0.10")], pa.decimal128(20, 2)),
    "day": pa.array([datetime.date(2024, 2, 29), datetime.date(1969, 12, 31)]),
    "at": pa.array([1_700_000_000_500, 0], pa.timestamp("ms")),
    "tags": pa.array([[1, 2], []]),
    "label": pa.array([True, False]),
}
pq.write_table(pa.table(types), "types.parquet", compression="zstd", store_schema=False)

rare = {"half": pa.array(np.array([0.5, -3], np.float16)), "none": pa.nulls(2), "y": [1.0, 2.0]}
pq.write_table(pa.table(rare), "rare.parquet", store_schema=False)
