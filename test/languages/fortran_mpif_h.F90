! Through mpif.h, requests and earlier collectives have their lines.
!
! ranks: 2
! status: 86
! stderr: fortran_places.inc:14
! stderr: fortran_places.inc:18
! stderr: fortran_places.inc:19
! stderr: fortran_places.inc:20
! stderr: called from Exchange_Halo
#define REQUEST integer
program places
  implicit none
  include 'mpif.h'
#include "fortran_places.inc"
end program
