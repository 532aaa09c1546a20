#!/bin/bash
# An error or an abort on every rank gets one report, beside the engine's own text and status.
#
# ranks: 0
#
# run: error
# run: abort
# run: own-error
set -eu

cat >every_rank.c <<'END'
#include <mpi.h>
#include <string.h>
__attribute__((noinline)) static int give_up(void) { return MPI_Abort(MPI_COMM_WORLD, 3) + 1; }
int main(int argc, char **argv) {
    MPI_Datatype null = MPI_DATATYPE_NULL;
    MPI_Init(&argc, &argv);
    if (strcmp(argv[1], "error") == 0) MPI_Send(&argc, 1, MPI_INT, 7, 0, MPI_COMM_WORLD);
    if (strcmp(argv[1], "abort") == 0) give_up();
    return MPI_Type_free(&null);
}
END
mpicc -g every_rank.c -o every_rank

status=0
# The ranks write to the file themselves, since Hydra may drop a rank's last line before an abort.
mpiexec -n 3 sh -c "exec ./every_rank $1 2>>said" 2>>said || status=$?
trap 'cat said >&2' ERR
[[ $(grep -c '^exeunt: error' said) == 1 ]]
case $1 in
error)
    # MPI_ERR_RANK is 6 on all engines.
    [[ $status == 6 ]]
    grep -q 'MPI_Send at every_rank.c:7' said
    # Open MPI's launcher sometimes loses the text of its ranks, and says so.
    grep -v '^exeunt:' said | grep -qiE 'invalid rank|show_help|help message'
    ;;
abort)
    [[ $status == 3 ]]
    grep -q 'rank [0-2]: the program called MPI_Abort at every_rank.c:3, with error code 3' said
    grep -q 'main at every_rank.c:8' said
    ;;
own-error)
    [[ $status != 0 ]]
    grep -q 'MPI_Type_free at every_rank.c:9' said
    ;;
esac
echo passed
