# shellcheck shell=bash
# Other programs that a job runs keep their own MPI_ functions: serial stand-ins, or another MPI's.
#
# ranks: 0
# needs: !sanitizer
# run: serial_child
# run: serial_tool_before_the_rank
# run: child_loads_serial_library
# run: child_on_open_mpi
# needs: mpich4
# run: child_on_mpich
# needs: openmpi4
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

build parent -o parent

build_serial_tool() {
    build_plain serial_mpi -shared -fPIC -o libserial.so
    build_plain serial_tool "$@" -L. -lserial "-Wl,-rpath,$PWD"
}

serial_child() {
    build_serial_tool -o tool
    passes_silently launch -n 2 ./parent ./tool
}

serial_tool_before_the_rank() {
    build_serial_tool -o tool
    printf '#!/bin/sh\n./tool && exec "$@"\n' >wrapper
    chmod +x wrapper
    passes_silently launch -n 2 ./wrapper ./parent true
}

child_loads_serial_library() {
    build_serial_tool -shared -fPIC -o tool.so
    build_plain module_runner -o runner
    passes_silently launch -n 2 ./parent './runner ./tool.so'
}

# The child is compiled by $1, and must find itself alone on the library named $2.
child_on() {
    need "$1"
    "$1" "-I$programs/../.." "$programs/singleton.c" -o child
    passes_silently launch -n 2 ./parent "./child '$2'"
}

child_on_open_mpi() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_ess_singleton_isolated=1 \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self child_on mpicc.openmpi 'Open MPI'
}

child_on_mpich() {
    child_on mpicc.mpich MPICH
}

"$1"
echo passed
