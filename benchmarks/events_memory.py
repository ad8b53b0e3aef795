"""Peak memory of `pnma label --to events` on ever longer tables: python benchmarks/events_memory.py CORPUS"""

import argparse
import csv
import os
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from dataset_scripts import read_sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="its sentences, read round and round, are the rows' texts")
    parser.add_argument("--model", default="starter")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--suffixes", nargs="+", default=[".csv", ".parquet"])
    arguments = parser.parse_args()
    texts = [" ".join(sentence.words) for sentence in read_sentences(arguments.corpus)]
    print(f"{'rows':>10}{'output':>10}{'output MB':>11}{'peak MB':>9}")
    with TemporaryDirectory() as scratch:
        table = Path(scratch) / "table.csv"
        for rows in arguments.rows:
            with table.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["id", "text"])
                writer.writerows(enumerate(islice(cycle(texts), rows)))
            for output in (Path(scratch) / f"events{suffix}" for suffix in arguments.suffixes):
                command = [sys.executable, "-m", "modeling_pnma", "label", "--model", arguments.model, "--to", "events"]
                command += ["--input", str(table), "--output", str(output)]
                _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
                if status:
                    sys.exit("pnma label failed")
                peak = usage.ru_maxrss / 1e3  # Linux counts in kB
                print(f"{rows:10}{output.suffix:>10}{output.stat().st_size / 1e6:11.1f}{peak:9.0f}", flush=True)


if __name__ == "__main__":
    main()
