"""What noting a script's line adds to mpi4py's calls.

It compares two jobs on Exeunt. In one, the interpreter passes for an unknown version, so that no
line is noted. The jobs take short turns, so that both meet the same state of the machine.
"""
import argparse
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "languages"))

CALLS = ("Isend", "Dup")
GOAL = 0.05
BATCH, BATCHES, TURNS = 100, 4, 12


def take_turns() -> None:
    """Answers each line of stdin with the time of one call of each kind, in the best batch."""
    from mpi4py import MPI
    comm, message, batch = MPI.COMM_WORLD, bytearray(4), range(BATCH)
    for _ in sys.stdin:
        sends, dups = [], []
        for _ in range(BATCHES):
            requests = [comm.Irecv(bytearray(4), 0) for _ in batch]
            start = time.perf_counter_ns()
            started = [comm.Isend(message, 0) for _ in batch]
            sends.append(time.perf_counter_ns() - start)
            MPI.Request.Waitall(requests + started)
            start = time.perf_counter_ns()
            made = [comm.Dup() for _ in batch]
            dups.append(time.perf_counter_ns() - start)
            for twin in made:
                twin.Free()
        print(min(sends) / BATCH, min(dups) / BATCH, flush=True)


def time_turn(job: subprocess.Popen[str]) -> list[float]:
    assert job.stdin and job.stdout
    with suppress(BrokenPipeError):
        os.write(job.stdin.fileno(), b"\n")
    return [float(word) for word in job.stdout.readline().split()]


def compare(mpiexec: Path, rounds: int) -> None:
    env = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                        "MPIEXEC_TIMEOUT": "300"}

    def start(job: str) -> subprocess.Popen[str]:
        return subprocess.Popen([mpiexec, "-n", "1", sys.executable, "-B", __file__, "--job", job],
                                env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                stderr=subprocess.DEVNULL)

    pairs = []
    for _ in range(rounds):
        with start("noted") as noted, start("unknown") as unknown:
            for _ in range(TURNS):
                pairs.append((time_turn(noted), time_turn(unknown)))
                if not all(pairs[-1]):
                    print(f"mpi4py is left out: {sys.executable} has none that runs on this engine")
                    return
    for index, call in enumerate(CALLS):
        share = statistics.median(1 - other[index] / one[index] for one, other in pairs)
        whole = statistics.median(one[index] for one, _ in pairs)
        print(f"noting the line of an mpi4py {call}: {share:.1%} of {whole:.0f} ns;"
              f" the goal is {GOAL:.0%}" + ("  missed" if share > GOAL else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, nargs="?", help="Exeunt's bin folder")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--job", choices=("noted", "unknown"), help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.job == "unknown":
        from unknown_python import hide_version
        hide_version()
    if args.job:
        take_turns()
    elif args.bin:
        compare(args.bin.absolute() / "mpiexec", args.rounds)
    else:
        parser.error("Exeunt's bin folder is required")


if __name__ == "__main__":
    main()
