/* Stand-ins for MPI, as the sequential build of a solver has them. */
#ifndef EXEUNT_SERIAL_MPI_H
#define EXEUNT_SERIAL_MPI_H

enum { serial_world = 91 };

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_size(int comm, int *size);
double MPI_Wtime(void);
int MPI_Finalize(void);
int serial_calls(void);

#endif
