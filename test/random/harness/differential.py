"""Runs correct programs bare and on the MPI under test, and confirms what differs."""
from . import compare
from .record import EXIT, phase_of
from .summary import Result

SAME = "same"
HANGS_BARE = "not counted: hangs bare"
FAILS_BARE = "not counted: fails bare"
VARIES_BARE = "not counted: varies bare"
NOT_REACHED = "not counted: not reached"
NOT_COUNTED = (HANGS_BARE, FAILS_BARE, VARIES_BARE, NOT_REACHED)

MOST_JOBS_PER_BATCH = 3  # a harm that belongs to the job's shape would stop every further one too
COST_REPEATS = 3  # pairs of runs, each of which must show a cost again
BARE_REPEATS = 2  # runs in which the bare engine must behave as before


def seed_of(phase, seeds):
    """The exit and the job as a whole are charged to the job's last program."""
    return seeds[-1] if phase in (EXIT, compare.JOB) else int(phase.split()[1])


def transcript(title, run):
    printed = [line for line in run.stdout.splitlines() if not line.startswith("program ")]
    errors = run.stderr.splitlines()
    return "\n".join([f"{title}: status {run.status}", *printed[:10], *errors[:40]])


class Differential:
    def __init__(self, bare, tested, cache):
        self.bare = bare
        self.cache = cache
        self.tested = tested

    def run_batch(self, shape, seeds):
        """Yields a result for each job. The programs after one that stops a job get another."""
        for jobs_left in reversed(range(MOST_JOBS_PER_BATCH)):
            result = Result("correct", shape, seeds)
            self.judge(result)
            seeds = range(max(result.verdicts) + 1, seeds.stop)
            if not jobs_left:
                result.verdicts |= dict.fromkeys(seeds, NOT_REACHED)
            yield result
            if not seeds:
                return

    def run(self, launcher, result, seeds):
        result.launches += 1
        return launcher.run("correct", result.shape, seeds)

    def run_bare(self, result):
        """Returns a complete run, or None. Cuts the job short before a program that fails bare."""
        while True:
            bare = self.cache.get_or_run(result.shape, result.seeds,
                                         lambda: self.run(self.bare, result, result.seeds))
            if compare.is_complete(bare, result.shape, result.seeds):
                return bare
            phase = compare.first_unfinished(bare, result.shape, result.seeds) or EXIT
            verdict = HANGS_BARE if bare.status is None else FAILS_BARE
            result.note(verdict, f"{phase}: {compare.failure(bare, phase).detail}",
                        transcript("bare", bare))
            # If the start or the exit fails, none of the job's programs can be compared.
            in_program = phase != EXIT and bare.record.phases
            failed = [seed_of(phase, result.seeds)] if in_program else result.seeds
            result.verdicts |= dict.fromkeys(failed, verdict)
            result.seeds = range(result.seeds.start, failed[0])
            if not result.seeds:
                return None

    def judge(self, result):
        bare = self.run_bare(result)
        if not bare:
            return
        shape, seeds = result.shape, result.seeds
        tested = self.run(self.tested, result, seeds)
        result.disturbances = tested.record.disturbances
        found = compare.compare(bare, tested, shape, seeds)
        if self.tested.check:  # the checking mode may take time and memory
            found = [difference for difference in found if difference.harm not in compare.COSTS]
        stopped = seed_of(compare.first_unfinished(tested, shape, seeds) or EXIT, seeds)
        if stopped < seeds[-1]:
            result.verdicts.clear()  # the next job takes up every later program
        result.verdicts |= dict.fromkeys(range(seeds.start, stopped + 1), SAME)

        excusable = (*compare.FAILURES, compare.OUTPUT)  # a line from Exeunt is never the engine's
        varies = (any(difference.harm in excusable for difference in found)
                  and not self.bare_repeats(result, bare))
        for difference in found:
            if difference.harm in compare.COSTS:
                if not self.cost_repeats(result, difference):
                    result.dismissed += 1
                    continue
                verdict, output = difference.harm, ""
            else:
                excused = varies and difference.harm in excusable
                verdict = VARIES_BARE if excused else difference.harm
                output = transcript("tested", tested)
            seed = seed_of(difference.phase, seeds)
            if result.verdicts[seed] not in compare.HARMS:
                result.verdicts[seed] = verdict
            steps = " ".join(sorted(bare.record.exit_steps))
            place = f"exit ({steps})" if difference.phase == EXIT else difference.phase
            result.note(verdict, f"{place}: {difference.detail}", output)

    def bare_repeats(self, result, bare):
        """The tested side is not run again, since a race that harms one run in many is harm."""
        for _ in range(BARE_REPEATS):
            again = self.run(self.bare, result, result.seeds)
            if again.status != 0 or compare.output_of(again) != compare.output_of(bare):
                return False
        return True

    def cost_repeats(self, result, suspect):
        """Other work on the machine slows single runs, but not the same side of every pair."""
        seed = seed_of(suspect.phase, result.seeds)
        in_phase = suspect.phase in (phase_of(seed), EXIT)
        seeds = range(seed, seed + 1) if in_phase else result.seeds
        for _ in range(COST_REPEATS):
            bare = self.run(self.bare, result, seeds)
            if not compare.is_complete(bare, result.shape, seeds):
                return False
            found = compare.compare(bare, self.run(self.tested, result, seeds), result.shape, seeds)
            # A run that fails outright does not clear the suspect.
            if not any((other.harm, other.phase) == (suspect.harm, suspect.phase)
                       or other.harm in compare.FAILURES for other in found):
                return False
        return True
