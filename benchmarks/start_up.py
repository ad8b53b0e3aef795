"""`pnma label` on one sentence, beside a process that only imports the encoder: python benchmarks/start_up.py"""

import resource
import statistics
import subprocess
import sys
import time

COMMANDS = {
    "importing torch and RobertaModel": ["-c", "import torch; from transformers import RobertaModel"],
    "pnma label": ["-m", "modeling_pnma", "label", "The baker sold two loaves."],
}
REPEATS = 5


def seconds_of(arguments: list[str]) -> tuple[float, float]:
    """On the clock, and of the processor."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    rounds = [[seconds_of(arguments) for arguments in COMMANDS.values()] for _ in range(REPEATS)]
    medians = [[statistics.median(times) for times in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
    ratios = [ours / floor for floor, ours in zip(*medians, strict=True)]
    print(f"{'':36}{'seconds':>9}{'CPU seconds':>13}")
    for name, (clock, processor) in zip([*COMMANDS, "ratio"], [*medians, ratios], strict=True):
        print(f"{name:36}{clock:9.2f}{processor:13.2f}")


if __name__ == "__main__":
    main()
