#!/usr/bin/env python3
"""Compares the CPU time and peak memory of whole commands, interleaved in one run.

    compare.py "schemagloss build --code src --schema db --out out" "OTHER COMMAND"

Prints each command's medians, and their ratios to the first command's. Linux and macOS only.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys

# The kernels report peak memory in different units.
MEMORY_UNITS_PER_MB = 1024 * 1024 if sys.platform == "darwin" else 1024


def measure(command: str) -> tuple[float, float]:
    """Returns CPU seconds, user and system together, and peak megabytes."""
    with subprocess.Popen(
        shlex.split(command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit {process.returncode}; run it alone to see why: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MEMORY_UNITS_PER_MB


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("commands", nargs="+")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    rounds = [list(map(measure, options.commands)) for _ in range(options.runs)]
    medians = [
        (
            statistics.median(seconds for seconds, _ in runs),
            statistics.median(megabytes for _, megabytes in runs),
        )
        for runs in zip(*rounds, strict=True)
    ]
    first_seconds, first_megabytes = medians[0]
    for command, (seconds, megabytes) in zip(options.commands, medians, strict=True):
        print(
            f"{seconds:7.2f} s {seconds / first_seconds:5.1f}x "
            f"{megabytes:6.0f} MB {megabytes / first_megabytes:4.1f}x  {command}"
        )


if __name__ == "__main__":
    main()
