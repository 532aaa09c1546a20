/* The stand-ins of serial_mpi.c. They cannot be declared beside mpi.h. */
#ifndef EXEUNT_RANDOM_SERIAL_MPI_H
#define EXEUNT_RANDOM_SERIAL_MPI_H

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(int comm, int *size);
int MPI_Finalize(void);

#endif
