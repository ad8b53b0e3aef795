"""Peak memory of `pnma label` on tables of a growing number of rows: python benchmarks/rows.py --model MODEL

Each row has an id, a date and two sentences, one of them with a word that no other row has.
"""

import argparse
import csv
import os
import sys
import tempfile
from pathlib import Path


def write_table(path: Path, rows: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "text"])
        for row in range(rows):
            writer.writerow(
                [f"{row:07}", f"{2000 + row % 25}-03-01", f"Kim sold the boat. Pat painted lot{row} today."]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--outputs", nargs="+", default=["frames.jsonl", "events.csv", "events.parquet"])
    arguments = parser.parse_args()
    print(f"{'output':16}{'rows':>9}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for rows in arguments.rows:
            write_table(table := Path(folder) / "table.csv", rows)
            for name in arguments.outputs:
                command = [sys.executable, "-m", "modeling_pnma", "label", "--model", arguments.model]
                command += ["--input", str(table), "--output", str(Path(folder) / name)]
                command += ["--to", "events"] if name.startswith("events") else []
                _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
                if status:
                    sys.exit(f"{' '.join(command)} failed")
                print(f"{name:16}{rows:9}{usage.ru_maxrss / 1000:9.0f}", flush=True)  # Linux counts in kB


if __name__ == "__main__":
    main()
