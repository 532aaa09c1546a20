# shellcheck shell=bash
# Under Open MPI's fault tolerance the survivors go on, and finalize, after a rank has died or
# a communicator has been revoked.
#
# ranks: 0
# needs: openmpi !openmpi4 !sanitizer
# timeout: 60
# run: finalize_after_death
# run: finalize_after_revoke
# run: waitall_on_dead_peer
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

build survivors -o job

# On a loaded machine the bare engine itself sometimes hangs after a death. A hang of ours recurs.
launch_until_in_time() {
    local status timed_out=124
    for _ in 1 2 3; do
        rm -f ready_*
        status=0
        launch "$@" >log 2>&1 || status=$?
        ((status == timed_out)) || break
    done
    cat log
    return "$status"
}

passes_silently launch_until_in_time --with-ft ulfm --map-by :OVERSUBSCRIBE -n 3 ./job "$1"
[[ $(grep -c passed <<<"$output") == 2 ]] || fail "not both of ranks 0 and 1 finished: $output"
echo passed
