# With mpi4py, requests, objects, leaks and exceptions have the script's lines.
#
# ranks: 2
# needs: mpi4py
#
# run: requests
# status: 86
# stderr: in comm.allreduce
# stderr: called from total
# not-stderr: PyObject_Vectorcall
# not-stderr: in MPI.Request.Waitall
#
# run: divergence
# status: 86
# stderr: first divergence
#
# run: exception
# status: 86
# stderr: rank 1 raised ZeroDivisionError (division by zero)
# stderr: MPI_Finalize at Python's exit
#
# run: leaks
# env: EXEUNT_LEAKS=report
# stderr: 6 communicators made by MPI_Comm_dup
# stderr: 1 communicator made by MPI_Comm_dup
#
# run: legal
import sys
import threading

from mpi4py import MPI

comm = MPI.COMM_WORLD
run = sys.argv[1]


def total(value: int) -> int:
    return comm.allreduce(value)  # site: requests exception


def talk(own: MPI.Comm) -> None:
    """From code objects that come and go, and whose memory is used again."""
    for step in range(20):
        exec("\n" * step + "assert own.allreduce(1) == 2")
    own.Free()


if run == "requests":
    if comm.rank == 0:
        total(1)
    request = comm.Irecv(bytearray(8), 0)  # site: requests
    MPI.Request.Waitall([request, comm.Irecv(bytearray(8), 0)])  # site: requests
elif run == "divergence":
    rows = comm.Dup()  # site: divergence
    rows.Bcast(bytearray(1), root=comm.rank)  # site: divergence
    rows.Recv(bytearray(1), 1 - comm.rank)
elif run == "exception":
    share = 1 / (1 - comm.rank)  # site: exception
    total(1)
elif run == "leaks":
    kept = [(comm.Dup(), comm.Dup()) for _ in range(3)]  # site: leaks
    last = comm.Dup()  # site: leaks
else:
    threads = [threading.Thread(target=talk, args=[comm.Dup()]) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
print("passed")
