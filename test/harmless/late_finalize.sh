# shellcheck shell=bash
# One rank leaves MPI_Finalize to code that runs late in its exit, while the other waits for it.
# Bare MPICH 5 fails some of these: Hydra takes the late rank's exit for a crash.
#
# ranks: 0
# needs: !sanitizer
# run: linked_destructor
# run: linked_destructor_on_two_nodes
# needs: two-nodes
# run: loaded_destructor
# run: loaded_destructor_on_two_nodes
# needs: two-nodes
# run: handler_older_than_mpi
# run: handler_of_a_constructor
# needs: openmpi
# run: over_pmi_port
# needs: two-nodes !mpich4
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

build_plain shutdown_hooks -shared -fPIC -o libhooks.so

# The two differ, since only a node's first rank runs the agent.
with_each_rank_late() {
    LATE_RANK=0 passes_silently launch "$@"
    LATE_RANK=1 passes_silently launch "$@"
}

# The arguments are the launcher's flags.
linked_destructor() {
    build late_finalizer -o job -L. -Wl,--no-as-needed -lhooks -Wl,--as-needed "-Wl,-rpath,$PWD"
    with_each_rank_late "$@" -n 2 ./job call_from_destructor
}

loaded_destructor() {
    build late_finalizer -o job
    with_each_rank_late "$@" -n 2 ./job call_from_destructor
}

linked_destructor_on_two_nodes() {
    linked_destructor "${two_hydra_nodes[@]}"
}

loaded_destructor_on_two_nodes() {
    loaded_destructor "${two_hydra_nodes[@]}"
}

# Without the launcher's preload, as under a batch system, Exeunt comes in with the module.
handler_older_than_mpi() {
    build late_finalizer -shared -fPIC -o solver.so
    build_plain interpreter -o interpreter
    with_each_rank_late -n 2 env -u LD_PRELOAD ./interpreter
}

# A handler that is registered before main runs after every destructor. MPICH cannot finalize
# then, because UCX has shut down.
handler_of_a_constructor() {
    build late_finalizer -o job -L. -Wl,--no-as-needed -lhooks -Wl,--as-needed "-Wl,-rpath,$PWD"
    with_each_rank_late -n 2 ./job call_from_exit_handler
}

# The ranks reach Hydra through PMI_PORT, and have no PMI_FD.
over_pmi_port() {
    build late_finalizer -o job
    with_each_rank_late -pmi-port -n 2 ./job atexit
}

"$1"
echo passed
