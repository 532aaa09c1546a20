# shellcheck shell=bash
# EXEUNT_SUPPRESS lets a strict job pass though a library leaks, and hides nothing else.
#
# ranks: 0
# timeout: 120
set -eu

cat >third_party.c <<'END'
#include <mpi.h>
static MPI_Datatype types[2];
static MPI_Request pending;
static MPI_File file;
static int word;
void vendor_start(void) {
    for (int i = 0; i < 2; i++) MPI_Type_contiguous(2, MPI_INT, &types[i]);
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, &pending);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
}
void vendor_stop(void) { MPI_Type_free(&types[0]); }
END
cat >main.c <<'END'
#include <mpi.h>
void vendor_start(void), vendor_stop(void);
int main(int argc, char **argv) {
    MPI_Group own;
    MPI_Init(&argc, &argv);
    vendor_start();
    if (argc > 1) MPI_Comm_group(MPI_COMM_WORLD, &own);
    MPI_Finalize();
    vendor_stop();
    return 0;
}
END
mpicc -g -shared -fPIC third_party.c -o libvendor.so
mpicc -g main.c -o main -L. -lvendor -Wl,-rpath,"$PWD"

# run STATUS RULES [ARGUMENT] leaves the job's stderr in the file "said".
run() {
    local status=0
    printf '%b' "$2" >rules
    EXEUNT_STRICT=on mpiexec -n 2 ./main "${@:3}" 2>said || status=$?
    [ "$status" = "$1" ] || fail "the status is $status with $2"
}
fail() { echo "$1" && cat said && exit 1; }
said() { [ "$(grep -c -- "$1" said)" = 1 ] || fail "it did not say once: $1"; }
never() { ! grep -q -- "$1" said || fail "it said: $1"; }

export EXEUNT_SUPPRESS=rules
run 0 'leak:^libvendor.so$\nwarning:third_party.c\n'
never exeunt:

run 87 'datatype:vendor_*\nfile:MPI_File_open\nlate-free:vendor_stop\n' leak
said '1 group made by MPI_Comm_group at main.c'
said '1 request made by MPI_Irecv'
said 'never completed'
never 'datatype\|file\|came after'

EXEUNT_LEAKS=report run 87 '\xef\xbb\xbf# theirs\r\n LEAK : vendor_start \r\nleek:x\r\n'
said 'ranks 0-1: EXEUNT_SUPPRESS hid 4 findings'
said '4 by line 2, leak:vendor_start'
said 'line 3 of rules'
never 'not freed'

EXEUNT_SUPPRESS=missing run 87 ''
said 'EXEUNT_SUPPRESS=missing cannot be read'
said '2 datatypes made by'
echo passed
