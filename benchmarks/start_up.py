"""`pnma label` on one sentence, beside a process that only imports the encoder: python benchmarks/start_up.py"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time

COMMANDS = {
    "importing torch and RobertaModel": ["-c", "import torch; from transformers import RobertaModel"],
    "pnma label": ["-m", "modeling_pnma", "label", "The baker sold two loaves."],
}
# An installed package has its bytecode, as the libraries do.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def seconds_of(arguments: list[str]) -> tuple[float, float]:
    """On the clock, and of the processor."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=ENVIRONMENT)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    seconds_of(COMMANDS["pnma label"])  # the first run checks the encoder and fills the caches
    rounds = [[seconds_of(arguments) for arguments in COMMANDS.values()] for _ in range(repeats)]
    medians = [[statistics.median(times) for times in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    ratios = [ours / floor for floor, ours in zip(*medians, strict=True)]
    print(f"{'':36}{'seconds':>9}{'CPU seconds':>13}")
    for name, (clock, processor) in zip([*COMMANDS, "ratio"], [*medians, ratios], strict=True):
        print(f"{name:36}{clock:9.2f}{processor:13.2f}")


if __name__ == "__main__":
    main()
