"""How a job is launched. It follows from the job's number, so a seed alone repeats a job."""
import random
from dataclasses import dataclass

SEEDS_PER_JOB = 20  # of correct programs, since a launch costs more than a program
MB = 1 << 20


@dataclass(frozen=True)
class Shape:
    number: int
    ranks: int
    nodes: int
    threads: bool
    prebuilt: bool = False  # linked to the bare engine, and put on Exeunt by the launcher
    defers: bool = False  # EXEUNT_ON_DEADLOCK=defer, which changes how MPI_Win_free waits
    large_tls: bool = False
    limits: tuple[str, ...] = ()  # flags of prlimit

    def __str__(self):
        flags = [name for name in ("threads", "prebuilt", "defers", "large_tls")
                 if getattr(self, name)]
        return ", ".join([f"{self.ranks} ranks on {self.nodes}", *flags, *self.limits])


def shape_of_correct(seed, node_counts):
    number = seed // SEEDS_PER_JOB
    dice = random.Random(number)
    large_tls = dice.random() < 0.15
    stack = "unlimited" if large_tls else dice.choice([0, 0, 0, 0, MB, 64 * MB, "unlimited"])
    limits = [f"--stack={stack}:"] if stack else []
    if dice.random() < 0.15:
        limits.append(f"--as={2048 * MB}:")
    return Shape(number, ranks=dice.choice([2, 3, 3, 3, 4]),
                 nodes=node_counts[number % len(node_counts)], threads=dice.random() < 0.4,
                 prebuilt=dice.random() < 0.5, defers=dice.random() < 0.25, large_tls=large_tls,
                 limits=tuple(limits))


def shape_of_planted(seed, node_counts):
    return Shape(seed, ranks=3 + seed % 2, nodes=node_counts[seed // 4 % len(node_counts)],
                 threads=seed // 2 % 2 == 1)


def batches(first, count):
    """Splits the seeds into ranges, each of which lies in one job."""
    end = first + count
    while first < end:
        stop = min(end, (first // SEEDS_PER_JOB + 1) * SEEDS_PER_JOB)
        yield range(first, stop)
        first = stop
