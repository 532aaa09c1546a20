! The program of the fortran_*.F90 tests, which name its lines. The ranks disagree on the root of a
! broadcast, and then wait for messages that are never sent. Each call is first made from another
! line with the same arguments, so that a place which is remembered cannot stand for another.
  integer :: rank, error, step, ghost(2)
  REQUEST :: requests(2)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do step = 1, 3
    call MPI_Bcast(ghost(1), 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    call MPI_Irecv(ghost(1), 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(1), error)
    call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
  end do
  call MPI_Bcast(ghost(1), 1, MPI_INTEGER, rank, MPI_COMM_WORLD, error)
  call Exchange_Halo
contains
  subroutine Exchange_Halo
    call MPI_Irecv(ghost(1), 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(1), error)
    call MPI_Irecv(ghost(2), 1, MPI_INTEGER, 1 - rank, 5, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end subroutine
