"""Reads the progress and the measurements that record.c writes for each rank."""
from collections import Counter
from dataclasses import dataclass, field

EXIT = "exit"  # the phase after the programs; the others are "program SEED"


@dataclass
class Phase:
    ranks_done: int = 0
    seconds: float = 0  # of the slowest rank
    growth_kb: int = 0  # of the resident memory at its peak, in the rank where it grew most
    extensions: float = 0  # seconds that ranks slept on because the machine was loaded


@dataclass
class Record:
    phases: dict[str, Phase] = field(default_factory=dict)
    peak_kb: int = 0
    mapped_kb: int = 0  # only under a limit on the address space
    last_steps: set[str] = field(default_factory=set)  # of the ranks that stopped in a phase
    exit_steps: set[str] = field(default_factory=set)
    disturbances: Counter = field(default_factory=Counter)

    def extensions(self):
        return sum(phase.extensions for phase in self.phases.values())

    def add_rank(self, lines):
        name = step = ""
        for line in lines:
            key, _, value = line.partition(" ")
            if key == "begin":
                name, step = value, ""
            elif key == "end":
                seconds, growth = value.split()
                phase = self.phases.setdefault(name, Phase())
                phase.ranks_done += 1
                phase.seconds = max(phase.seconds, float(seconds))
                phase.growth_kb = max(phase.growth_kb, int(growth))
                step = ""
            elif key == "step":
                step = value
                if name == EXIT:
                    self.exit_steps.add(step)
            elif key == "extension":
                self.phases.setdefault(name, Phase()).extensions += float(value)
            elif key == "disturbance":
                self.disturbances[value] += 1
            elif key == "peak":
                self.peak_kb = max(self.peak_kb, int(value))
            elif key == "mapped":
                self.mapped_kb = max(self.mapped_kb, int(value))
        if step:
            self.last_steps.add(step)


def phase_of(seed):
    return f"program {seed}"


def bytes_recorded(folder):
    return sum(path.stat().st_size for path in folder.glob("*.record"))


def read_record(folder):
    record = Record()
    for path in folder.glob("*.record"):
        record.add_rank(path.read_text().split("\n")[:-1])  # a killed rank may leave half a line
    return record
