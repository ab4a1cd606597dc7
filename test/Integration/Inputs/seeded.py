"""What the seeded tests share: their options, running a tool, and the report.

Trial i of a seed depends on nothing else, so `--seed S --only i` repeats it.
"""

import argparse
import collections
import random
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


class Failure(Exception):
    pass


def run(*command):
    """Returns the exit status, and the command with all that it printed."""
    command = [str(word) for word in command]
    try:
        result = subprocess.run(command, capture_output=True, timeout=90, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"$ {shlex.join(command)}\nIt did not end.\n") from None
    output = (result.stdout + result.stderr).decode(errors="replace")
    return result.returncode, f"$ {shlex.join(command)}\n{output}"


def must_pass(*command):
    status, log = run(*command)
    if status != 0:
        raise Failure(f"{log}Exit status {status}.\n")
    return log


def main(description, trial):
    """Calls `trial(rng, stem, tally)` for each trial, prints the tally and returns it.

    `stem` is a path to add suffixes to. The files stay, to be looked at after a failure.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("directory", type=Path, help="where inputs and outputs are left")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--only", type=int, help="the one trial to run")
    parser.add_argument("-j", type=int, default=1)
    arguments = parser.parse_args()
    arguments.directory.mkdir(parents=True, exist_ok=True)

    def attempt(index):
        tally = collections.Counter(trials=1)
        rng = random.Random(f"{arguments.seed}/{index}")
        try:
            trial(rng, arguments.directory / f"trial{index}", tally)
        except Failure as failure:
            tally["failed"] += 1
            print(f"FAIL --seed {arguments.seed} --only {index}\n{failure}", flush=True)
        return tally

    indices = range(arguments.trials) if arguments.only is None else [arguments.only]
    with ThreadPoolExecutor(arguments.j) as pool:
        total = sum(pool.map(attempt, indices), collections.Counter())
    print(", ".join(f"{count} {what}" for what, count in total.items()))
    if total["failed"]:
        sys.exit(1)
    return total


def expect_share(total, what, least, most):
    """Fails a long run whose trials have stopped reaching what they are meant to test."""
    if total["trials"] >= 20 and not least <= total[what] / total["trials"] <= most:
        sys.exit(f"Expected from {least} to {most} '{what}' for each trial.")
