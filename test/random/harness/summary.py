"""Prints each job's result as it comes, and the totals at the end."""
import shlex
import threading
from collections import Counter
from dataclasses import dataclass, field

from .shape import Shape

MOST_COMMANDS = 3  # for each verdict


@dataclass
class Result:
    """Of one job, with the repeats that were needed to judge it."""
    mode: str
    shape: Shape
    seeds: range
    verdicts: dict[int, str] = field(default_factory=dict)  # by seed
    notes: list[tuple[str, str, str]] = field(default_factory=list)
    launches: int = 0
    dismissed: int = 0  # suspected costs that did not repeat
    disturbances: Counter = field(default_factory=Counter)

    def note(self, verdict, detail, output):
        self.notes.append((verdict, detail, output))


class Summary:
    def __init__(self, command, rows, passes):
        """`rows` are the verdicts that are shown even if no program has them."""
        self.command = command
        self.rows = rows
        self.passes = passes
        self.results = []
        self.lock = threading.Lock()

    def repeat_command(self, result):
        first = min(result.verdicts)
        count = max(max(result.verdicts) + 1, result.seeds.stop) - first
        return shlex.join([*self.command, "--nodes", str(result.shape.nodes), "--seed", str(first),
                           f"--{result.mode}", str(count)])

    def add(self, result):
        counts = Counter(result.verdicts.values())
        lines = [f"{result.mode} {min(result.verdicts)}-{max(result.verdicts)} ({result.shape}): "
                 + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())]
        for verdict, detail, output in result.notes:
            lines += [f"  {verdict}: {detail}", *(f"    | {line}" for line in output.splitlines())]
        if result.notes:
            lines.append(f"  repeat: {self.repeat_command(result)}")
        with self.lock:
            self.results.append(result)
            print(*lines, sep="\n", flush=True)

    def verdicts_of(self, result):
        """A job is in the row of each thing that went wrong in it, or else in that of its pass."""
        return {verdict for verdict, _, _ in result.notes} or set(result.verdicts.values())

    def print(self, seconds):
        programs = Counter(verdict for result in self.results
                           for verdict in result.verdicts.values())
        jobs = Counter(verdict for result in self.results for verdict in self.verdicts_of(result))
        print(f"\n{'programs':>8} {'jobs':>6}")
        for verdict in dict.fromkeys([*self.rows, *sorted(programs | jobs)]):
            print(f"{programs[verdict]:8} {jobs[verdict]:6}  {verdict}")
        on_two = [result for result in self.results if result.shape.nodes == 2]
        print(f"{programs.total():8} {len(self.results):6}  in all")
        print(f"{sum(len(result.verdicts) for result in on_two):8} {len(on_two):6}  "
              "of them on two nodes")
        landed = sum((result.disturbances for result in self.results), Counter())
        print(f"\n{sum(result.launches for result in self.results)} launches in {seconds:.0f} s; "
              f"{sum(result.dismissed for result in self.results)} suspected costs did not repeat")
        if landed:
            print("Disturbances on the tested side: "
                  + ", ".join(f"{count} {name}" for name, count in landed.most_common()))
        for verdict in sorted(set(jobs) - set(self.passes)):
            print(f"\nTo repeat, {verdict}:")
            having = [result for result in self.results if verdict in self.verdicts_of(result)]
            for result in having[:MOST_COMMANDS]:
                print(f"    {self.repeat_command(result)}")

    def verdicts(self):
        return {verdict for result in self.results for verdict in self.verdicts_of(result)}
