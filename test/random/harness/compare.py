"""Finds the differences between two runs of one job. It launches nothing."""
import re
from collections import Counter
from dataclasses import dataclass

from .record import EXIT, phase_of

FALSE_PROOF = "false proof"
FALSE_MESSAGE = "false message"
HANG = "hang"
STATUS = "crash or other status"
OUTPUT = "other output"
TIME = "much longer time"
MEMORY = "much larger peak memory"
ADDRESS_SPACE = "less room under RLIMIT_AS"
HARMS = (FALSE_PROOF, FALSE_MESSAGE, HANG, STATUS, OUTPUT, TIME, MEMORY, ADDRESS_SPACE)
COSTS = (TIME, MEMORY, ADDRESS_SPACE)
FAILURES = (FALSE_PROOF, HANG, STATUS)

JOB = "job"  # stands for a phase where a difference belongs to none
ENDED_BY_WATCH = 86
TIME_FACTOR = 3
PHASE_SLACK = 0.5  # seconds; twice a disturbance, which may land in one run and miss in the other
JOB_SLACK = 1
MEMORY_FACTOR = 1.25
MEMORY_SLACK_KB = 16 << 10
MAPPED_SLACK_KB = 64 << 10  # one arena of malloc
CHANNEL_ARENAS_KB = 128 << 10  # of the two threads that run UCX on a node's leader

# The standard forbids this exit path, and the manual promises this warning for it.
WRONG_THREAD_WARNING = re.compile(
    r"^exeunt: warning: .*MPI_Finalize.*thread.*\n(?:exeunt: (?: |The standard asks).*\n)*",
    re.MULTILINE)
# Open MPI's launcher prints this when the remote shell wins a race to its own process group.
LAUNCHER_NOISE = re.compile(r"^.*plm:rsh: Warning: setpgid.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Difference:
    harm: str
    phase: str
    detail: str


def first_unfinished(run, shape, seeds):
    """The first phase that some rank did not get through, or None."""
    for name in (*map(phase_of, seeds), EXIT):
        if name not in run.record.phases or run.record.phases[name].ranks_done < shape.ranks:
            return name
    return None


def is_complete(run, shape, seeds):
    return run.status == 0 and not first_unfinished(run, shape, seeds)


def stderr_of(run):
    text = LAUNCHER_NOISE.sub("", run.stderr)
    return WRONG_THREAD_WARNING.sub("", text) if "from_other_thread" in run.record.exit_steps \
        else text


def output_of(run):
    """Ranks print in any order, and an engine's messages hold process ids, times and addresses."""
    masked = re.sub(r"0x[0-9a-f]+|\d+", "N", stderr_of(run))
    return Counter(run.stdout.splitlines()) + Counter(masked.splitlines())


def first_line_of_exeunt(run):
    found = re.search(r"^exeunt:.*", stderr_of(run), re.MULTILINE)
    return found[0] if found else ""


def failure(run, phase):
    steps = " ".join(sorted(run.record.last_steps))
    where = f"in {steps}" if steps else "between steps" if run.record.phases else "at the start"
    proven = any(report.get("job", {}).get("proven") for report in run.reports)
    if proven or run.status == ENDED_BY_WATCH:
        return Difference(FALSE_PROOF, phase, where)
    if run.status is None:
        return Difference(HANG, phase, where)
    return Difference(STATUS, phase, f"status {run.status} {where}")


def differences_in_output(bare, tested, phases):
    ours, theirs = output_of(tested), output_of(bare)
    lines_by_phase = {}
    for sign, lines in (("-", theirs - ours), ("+", ours - theirs)):
        for line in lines:
            if not line.startswith("exeunt:"):
                found = re.match(r"(program \d+|exit): ", line)
                lines_by_phase.setdefault(found[1] if found else JOB, []).append(sign + line)
    return [Difference(OUTPUT, name, " | ".join(lines[:4]))
            for name, lines in lines_by_phase.items() if name in phases]


def differences_in_cost(phase, seconds, slack, memory_kb):
    """`seconds` and `memory_kb` are pairs: the bare engine's figure, and the tested one."""
    if seconds[1] > TIME_FACTOR * seconds[0] + slack:
        yield Difference(TIME, phase, f"{seconds[1]:.2f} s for {seconds[0]:.2f} s")
    if memory_kb[1] > MEMORY_FACTOR * memory_kb[0] + MEMORY_SLACK_KB:
        yield Difference(MEMORY, phase, f"{memory_kb[1] >> 10} MB for {memory_kb[0] >> 10} MB")


def compare(bare, tested, shape, seeds):
    """`bare` is complete. Phases after one at which `tested` stopped are not compared."""
    phases = [*map(phase_of, seeds), EXIT, JOB]
    found = []
    if not is_complete(tested, shape, seeds):
        stopped = first_unfinished(tested, shape, seeds) or EXIT
        found.append(failure(tested, stopped))
        # A launcher that ends a job may drop lines, even those of earlier programs.
        phases = phases[:phases.index(stopped)]
    else:
        if line := first_line_of_exeunt(tested):
            found.append(Difference(FALSE_MESSAGE, JOB, line))
        found += differences_in_output(bare, tested, phases)
    for name in phases:
        if name != JOB:
            theirs, ours = bare.record.phases[name], tested.record.phases[name]
            found += differences_in_cost(name, (theirs.seconds, ours.seconds),
                                         PHASE_SLACK + ours.extensions,
                                         (theirs.growth_kb, ours.growth_kb))
    if JOB in phases:
        theirs, ours = bare.record, tested.record
        placed = {difference.harm for difference in found}
        found += [difference for difference in differences_in_cost(
            JOB, (bare.seconds, tested.seconds), JOB_SLACK + ours.extensions(),
            (theirs.peak_kb, ours.peak_kb))
            if difference.harm not in placed]
        slack_kb = MAPPED_SLACK_KB + (CHANNEL_ARENAS_KB if shape.nodes > 1 else 0)
        if ours.mapped_kb > theirs.mapped_kb + slack_kb and MEMORY not in placed:
            found.append(Difference(ADDRESS_SPACE, JOB, f"{ours.mapped_kb >> 10} MB mapped for "
                                                        f"{theirs.mapped_kb >> 10} MB"))
    return found
