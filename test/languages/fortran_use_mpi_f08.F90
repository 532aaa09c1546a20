! Through the mpi_f08 module, requests and earlier collectives have their lines.
!
! ranks: 2
! needs: use-mpi-f08
! status: 86
! stderr: fortran_places.inc:14
! stderr: fortran_places.inc:18
! stderr: fortran_places.inc:19
! stderr: fortran_places.inc:20
! stderr: called from Exchange_Halo
#define REQUEST type(MPI_Request)
program places
  use mpi_f08
  implicit none
#include "fortran_places.inc"
end program
