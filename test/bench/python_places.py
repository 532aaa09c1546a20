"""What noting a script's line adds to mpi4py's calls.

It compares two jobs on Exeunt. In one, the interpreter passes for an unknown version, so that no
line is noted.
"""
import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "languages"))

CALLS = ("Isend", "Dup")
GOAL = 0.05
BATCH, BATCHES = 100, 30


def time_calls() -> None:
    from mpi4py import MPI
    comm, message, batch = MPI.COMM_WORLD, bytearray(4), range(BATCH)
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
    print(min(sends) / BATCH, min(dups) / BATCH)


def compare(mpiexec: Path, rounds: int) -> None:
    env = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    times: dict[str, list[list[float]]] = {"noted": [], "unknown": []}
    for job in [*times] * rounds:
        done = subprocess.run([mpiexec, "-n", "1", sys.executable, "-B", __file__, "--job", job],
                              env=env, capture_output=True, text=True, timeout=300)
        if done.returncode != 0:
            print(f"mpi4py is left out: {sys.executable} has none that runs on this engine")
            return
        times[job].append([float(word) for word in done.stdout.split()])
    for index, call in enumerate(CALLS):
        noted, unknown = (min(row[index] for row in rows) for rows in times.values())
        share = (noted - unknown) / noted
        print(f"noting the line of an mpi4py {call}: {noted - unknown:.0f} of {noted:.0f} ns,"
              f" {share:.1%}; the goal is {GOAL:.0%}" + ("  missed" if share > GOAL else ""))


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
        time_calls()
    elif args.bin:
        compare(args.bin.absolute() / "mpiexec", args.rounds)
    else:
        parser.error("Exeunt's bin folder is required")


if __name__ == "__main__":
    main()
