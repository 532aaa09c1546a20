"""One rank cannot find its input, while the others wait for it in a reduction."""
from mpi4py import MPI

comm = MPI.COMM_WORLD


def load_cells() -> int:
    return len(open("mesh.1").read()) if comm.rank == 1 else 100


def total(cells: int) -> int:
    return int(comm.allreduce(cells))


print(total(load_cells()))
