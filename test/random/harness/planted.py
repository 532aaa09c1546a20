"""Runs a program with a planted fault, which the watch must prove and blame on the right ranks."""
import re
from dataclasses import replace

from .compare import ENDED_BY_WATCH
from .summary import Result

EXACT = "blamed exactly"
EARLY = "blamed before all had come"
PASSES = (EXACT, EARLY)
END_ON_STALL = {"EXEUNT_STALL": "20", "EXEUNT_ON_STALL": "abort"}  # so that a miss ends too


def mask_of(groups, role):
    return sum(1 << rank for group in groups if group["role"] == role
               for run in group["ranks"]["runs"]
               for rank in range(run["first"], run["last"] + 1, run["step"]))


def judge(run):
    planted = re.search(r"planted \w+ blame (\d+) among (\d+)", run.stdout)
    proofs = [report["job"] for report in run.reports
              if report["topic"] in ("deadlock", "mismatch")]
    if not planted:
        return "FALSE ALARM" if run.reports else "FAILED"
    if len(proofs) != 1 or not proofs[0]["proven"]:
        return "MISSED"
    if run.status != ENDED_BY_WATCH:
        return "WRONG STATUS"
    guilty, involved = map(int, planted.groups())
    blamed = mask_of(proofs[0]["groups"], "cause")
    if blamed == guilty:
        return EXACT
    # Until a third member is stuck, nothing shows which of two went astray.
    stuck = (blamed | mask_of(proofs[0]["groups"], "held-up")) & involved
    if blamed == stuck and blamed.bit_count() == 2 and blamed & guilty == guilty:
        return EARLY
    return "WRONG BLAME"


def run_planted(launcher, shape, seed):
    if not launcher.has_windows(shape):
        shape = replace(shape, threads=False)
    result = Result("planted", shape, range(seed, seed + 1), launches=1)
    run = launcher.run("planted", shape, result.seeds, END_ON_STALL)
    verdict = result.verdicts[seed] = judge(run)
    if verdict not in PASSES:
        result.note(verdict, f"status {run.status}", run.stdout + run.stderr)
    yield result
