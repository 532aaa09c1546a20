#!/bin/bash
# Libraries and programs without debug information, and with it in a separate file.
#
# ranks: 0
# timeout: 90
# needs: !sanitizer
cat >store.c <<'END'
#include <mpi.h>
static void drain(int depth, int peer) {
    if (depth > 0) drain(depth - 1, peer);
    else MPI_Recv(0, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
void store_close(int peer) { drain(80, peer); }
END
cat >output.c <<'END'
#include <mpi.h>
void store_close(int peer);
int main(void) {
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    store_close(1 - rank);
}
END
mpicc -shared -fPIC store.c -o libstore.so
mpicc -g output.c -o output -L. -lstore -Wl,-rpath,"$PWD" -Wl,--build-id

# The job must hang, and its report must hold the text that many times.
reports() {
    rm -rf saved
    EXEUNT_REPORT_DIR=saved mpiexec -n 2 ./output 2>log && exit 1
    cat log
    [[ $(grep -cF -- "$1" log) == "$2" ]]
}

objcopy --only-keep-debug output output.debug
objcopy --strip-debug --add-gnu-debuglink=output.debug output
reports 'in store_close at output.c:7' 2
grep -q 'compile with -g' log && exit 1
(($(grep -o '"drain"' saved/*.json | wc -l) >= 81))

rm output.debug
reports 'compile with -g' 1
grep -q 'drain+0x[0-9a-f]* (libstore.so)' log
cat >leak.f90 <<'END'
subroutine make_twin
  include 'mpif.h'
  call MPI_Comm_dup(MPI_COMM_WORLD, itwin, ierror)
end subroutine
call MPI_Init(ierror)
call make_twin
call MPI_Finalize(ierror)
end
END
if command -v gfortran >/dev/null && [[ -x $(dirname "$(command -v mpicc)")/mpifort ]]; then
    mpifort leak.f90 -o leak
    EXEUNT_LEAKS=report mpiexec -n 1 ./leak 2>log
    cat log
    grep -q 'make_twin+0x' log
    [[ $(grep -c 'compile with -g' log) == 1 ]]
fi
echo passed
