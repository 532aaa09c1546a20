# A report gives a script's own lines. These runs need no binding, so they work on any engine.
#
# ranks: 2
# needs: python-reader
# status: 86
# env: PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=
#
# run: callers
# not-stderr: _PyEval_EvalFrameDefault
# not-stderr: ffi_call
# stderr: in library.MPI_Recv
# stderr: called from Solver.exchange, größter_schritt at
# stdout: rank 0 has begun
# stdout: rank 1 has begun, with a long line
#
# run: package
# stderr: in halo.swap
# stderr: through swap at halo.py:2
#
# run: handling
# stderr: while handling KeyError (no such cell)
#
# run: handler
# stderr: rank 1 raised ValueError (the mesh is empty)
#
# run: unknown
# stderr: deadlock
# not-stderr: python_stacks.py
import atexit
import ctypes
import importlib
import os
import sys

from unknown_python import hide_version

if sys.argv[1] == "unknown":
    hide_version()
library = ctypes.CDLL(None)  # mpiexec preloads it; by name, conda's Python would find its own
library.MPI_Init(None, None)


def handle(open_mpi: str, mpich: int, abi: int) -> ctypes.c_void_p:
    if hasattr(library, open_mpi):
        return ctypes.cast(getattr(library, open_mpi), ctypes.c_void_p)
    with open("/proc/self/maps") as maps:
        return ctypes.c_void_p(abi if "libmpi_abi" in maps.read() else mpich)


world = handle("ompi_mpi_comm_world", 0x44000000, 0x101)
byte = handle("ompi_mpi_byte", 0x4c00010d, 0x247)
answer = ctypes.c_int()
library.MPI_Comm_rank(world, ctypes.byref(answer))
rank = answer.value
status = ctypes.create_string_buffer(64)
from_peer = (None, 0, byte, 1 - rank, 0, world, status)


class Solver:
    def exchange(self) -> None:
        library.MPI_Recv(*from_peer)  # site: callers


def größter_schritt() -> None:
    Solver().exchange()  # site: callers


def receive() -> None:
    library.MPI_Recv(*from_peer)  # site: handling handler


if sys.argv[1] == "callers":
    # The first stays in the text stream, and the second reaches the buffer below it.
    stream = sys.stdout if rank == 0 else sys.stdout.buffer
    stream.write("rank 0 has begun\n" if rank == 0 else b"rank 1 has begun, with a long line\n")
    größter_schritt()
elif sys.argv[1] == "package":
    folder = os.path.abspath(f"{rank}/site-packages")
    os.makedirs(folder)
    with open(f"{folder}/halo.py", "w") as module:
        module.write("def swap(receive, arguments):\n    receive(*arguments)\n")
    sys.path.append(folder)
    halo = importlib.import_module("halo")
    halo.swap(library.MPI_Recv, from_peer)  # site: package
elif rank == 0 or sys.argv[1] == "unknown":
    receive()
elif sys.argv[1] == "handling":
    try:
        raise KeyError("no such cell")  # site: handling
    finally:
        receive()
elif sys.argv[1] == "handler":
    atexit.register(receive)
    raise ValueError("the mesh is empty")  # site: handler
