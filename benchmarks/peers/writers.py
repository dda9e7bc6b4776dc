"""How a user's script writes its rows. `values` is a line of JSON for each; the other formats take dicts."""

import json
import sys


def write(format_, rows):
    if format_ == "values":
        sys.stdout.writelines(json.dumps({"v": each}, default=str) + "\n" for each in rows)
    elif format_ == "jsonl":
        sys.stdout.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    elif format_ == "json":
        print(json.dumps(list(rows), ensure_ascii=False))
    elif format_ in ("csv", "tsv"):
        import csv

        csv.writer(sys.stdout, "excel" if format_ == "csv" else "excel-tab").writerows(row.values() for row in rows)
    elif format_ == "raw":
        sys.stdout.writelines("\t".join(map(str, row.values())) + "\n" for row in rows)
    elif format_ == "parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), "out/peer.parquet")
    elif format_ == "markdown":
        sys.stdout.writelines(
            f"| {' | '.join(str(each).replace('|', '&#124;') for each in row.values())} |\n" for row in rows
        )
    else:
        import pandas

        print(pandas.DataFrame(rows).to_string(max_colwidth=60))
