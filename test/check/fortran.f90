! The checks know Fortran's datatypes, and name its lines.
!
! ranks: 2
! env: EXEUNT_CHECK=on
! run: legal
! run: types
! status: 88
! stderr: 2 MPI_REAL
! stderr: 2 MPI_DOUBLE_PRECISION
program checked
  implicit none
  include 'mpif.h'
  character(16) :: run
  double precision :: values(2) = 1
  integer :: rank, sent, request, error
  call get_command_argument(1, run)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  sent = merge(MPI_REAL, MPI_REAL8, run == 'types')
  if (rank == 0) then
    call MPI_Isend(values, 2, sent, 1, 0, MPI_COMM_WORLD, request, error) ! site: types
  else
    call MPI_Irecv(values, 2, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, request, error) ! site: types
  end if
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Allreduce(MPI_IN_PLACE, values, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  print '(a)', 'passed'
end program
