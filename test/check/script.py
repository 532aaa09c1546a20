# The checks name a script's own lines, though mpi4py has errors returned.
#
# ranks: 2
# needs: mpi4py python-reader !sanitizer
# env: EXEUNT_CHECK=on
# run: legal
# run: types
# status: 88
# stderr: 2 MPI_INT
# stderr: 2 MPI_FLOAT
# run: buffering
# status: 86
# stderr: relies on buffering is unsafe
# run: incomplete
# status: 88
# stderr: MPI_Finalize at Python's exit found requests that were never completed
# not-stderr: called from
import sys
from array import array

from mpi4py import MPI  # type: ignore

run = sys.argv[1]
comm = MPI.COMM_WORLD
other = 1 - comm.rank

if comm.rank == 0:
    comm.Send(array("i", [1, 2]), other)  # site: types
else:
    comm.Recv(array("f" if run == "types" else "i", [0, 0]), other)  # site: types

if run == "buffering":
    comm.send("hello", other)  # site: buffering
    comm.recv(source=other)
if run == "incomplete":
    forgotten = comm.isend("hello", other)  # site: incomplete
    comm.recv(source=other)
assert comm.sendrecv(comm.rank, other) == other
assert comm.allreduce(comm.rank) == 1
assert comm.allgather("x" * comm.rank) == ["", "x"]
print("passed")
