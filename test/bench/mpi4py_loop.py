"""Prints the best time of a step in which two ranks swap a halo and reduce, through mpi4py."""
import time

from mpi4py import MPI

STEPS, BATCHES = 100, 100

comm = MPI.COMM_WORLD
peer = 1 - comm.Get_rank()
halo, edge = bytearray(1024), bytearray(1024)
times = []
for _ in range(BATCHES):
    start = time.perf_counter_ns()
    for step in range(STEPS):
        MPI.Request.Waitall([comm.Irecv(halo, peer), comm.Isend(edge, peer)])
        comm.allreduce(step)
    times.append(time.perf_counter_ns() - start)
if peer == 1:
    print("mpi4py", min(times) / STEPS, "\nranks", comm.Get_size())
