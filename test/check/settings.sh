# shellcheck shell=bash
# Rank 0's EXEUNT_CHECK holds for the job, and EXEUNT_SUPPRESS hides findings by either side's place.
#
# ranks: 0
# timeout: 120
set -eu

cat >vendor.c <<'END'
#include <mpi.h>
void vendor_send(int *word, int to) { MPI_Send(word, 4, MPI_BYTE, to, 0, MPI_COMM_WORLD); }
void vendor_tell(int *word) { MPI_Bcast(word, 1, MPI_INT, 0, MPI_COMM_WORLD); }
END
cat >main.c <<'END'
#include <mpi.h>
void vendor_send(int *word, int to), vendor_tell(int *word);
int main(int argc, char **argv) {
    int rank, word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) vendor_tell(&word);
    vendor_send(&word, 1 - rank);
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
END
mpicc -g main.c vendor.c -o main

# run STATUS RULES FIRST SECOND gives each rank its own EXEUNT_CHECK.
run() {
    local status=0
    printf '%b' "$2" >rules
    EXEUNT_SUPPRESS=$PWD/rules mpiexec -n 1 env "EXEUNT_CHECK=$3" ./main : \
        -n 1 env "EXEUNT_CHECK=$4" ./main 2>said || status=$?
    cat said
    [ "$status" = "$1" ]
    [ "$status" != 0 ] || [ "$(grep -c '^exeunt' said)" = "${5:-0}" ]
}

run 0 '' off on
run 88 'buffering:vendor.c\n' on off
grep -q untyped-bytes said
run 0 'buffering:vendor_*\nuntyped-bytes:vendor.c\n' on on
run 86 'check:vendor_send\n' on on
grep -q 'makes MPI_Bcast synchronize' said
EXEUNT_WATCH=off run 0 '' on on 1
grep -q 'EXEUNT_CHECK=on is ignored, since it needs the watch' said
echo passed
