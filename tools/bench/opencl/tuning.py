"""One search for every contender."""

import random
import time
from dataclasses import dataclass

from kernels import BenchError, Json

from .contenders import Contender
from .problem import Problem

# A neighbour must win by more than noise does.
LEAST_GAIN = 1.02


@dataclass
class Search:
    settings: Json | None = None
    """The fastest that gave the right result."""
    timed: int = 0
    wrong: int = 0


def climb(contender: Contender, problem: Problem, budget_seconds: float) -> Search:
    """Moves to the first neighbour that is faster, until none is or the time is spent."""
    deadline = time.monotonic() + budget_seconds
    search, fastest, order = Search(), float("inf"), random.Random(0)
    starts = contender.get_starts()
    pending = list(contender.get_neighbours(starts[0]))
    seen: list[Json] = []
    while (starts or pending) and time.monotonic() < deadline:
        settings = starts.pop(0) if starts else pending.pop()
        if settings in seen:
            continue
        seen.append(settings)
        try:
            launch = contender.build(settings)
            if not problem.check(launch):
                search.wrong += 1
                continue
            seconds = problem.device.time(launch, 3)
        except BenchError:
            continue
        search.timed += 1
        if seconds * LEAST_GAIN < fastest:
            search.settings, fastest = settings, seconds
            pending = list(contender.get_neighbours(settings))
            order.shuffle(pending)
    return search
