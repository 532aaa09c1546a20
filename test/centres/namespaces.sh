# shellcheck shell=bash
# Each rank is in namespaces of its own, as under Apptainer or Charliecloud.
#
# ranks: 0
# needs: !sanitizer
# timeout: 200
# run: user_namespaces
# run: pid_namespaces
# run: status_from_outside
# run: dead_agent
# needs: mpich
# run: exec_is_no_death
# needs: mpich
# shellcheck source=test/centres/common.bash
. "$(dirname "$0")/common.bash"

user=(unshare -U -r)
pid=(unshare -U -r -p -f --mount-proc)
need unshare
"${pid[@]}" true 2>/dev/null || skip 'needs the right to make user and PID namespaces'

# By default the engines reach each other's memory through /proc too. Over UCX's tcp, MPICH 4 may
# hang in its own finalize.
export UCX_TLS=sysv,self OMPI_MCA_btl=self,tcp PMIX_MCA_gds=hash
build job -o job

two_ranks() {
    timeout -k 3 90 mpiexec -n 2 "$@"
}

finishes_and_hangs() {
    passes_silently two_ranks "$@" ./job finishes
    ends_with 86 two_ranks "$@" ./job hangs
    holds log 'exeunt: deadlock' "$(site send)"
}

user_namespaces() {
    finishes_and_hangs "${user[@]}"
}

pid_namespaces() {
    finishes_and_hangs "${pid[@]}"
    holds log 'pid 1 in PID namespace'
}

status_from_outside() {
    local program=job-$$ leader socket # other jobs of this user may be running
    cp job "$program"
    trap 'touch go' EXIT
    two_ranks "${pid[@]}" "./$program" waits >log 2>&1 &
    await_status_of "$program"

    # Past MPI_Init nobody can ask for the node memory, which has no name and is the user's alone.
    leader=$(exeunt status | awk -v program="$program" '$1 ~ /^[0-9]+$/ && $0 ~ program { print $1 }')
    [[ -d /proc/$leader/fd ]] || fail "the job is not listed by its outer pid: $(exeunt status)"
    for socket in $(readlink "/proc/$leader/fd"/* | sed -n 's/^socket:\[\(.*\)\]$/\1/p'); do
        ! grep " $socket @exeunt-" /proc/net/unix || fail 'the socket is still there'
    done
    [[ $(find "/proc/$leader/fd" -lname '*exeunt-board*' -exec stat -Lc '%a %h' {} +) == '600 0' ]] ||
        fail 'the node memory is not private'
    touch go
    wait $! || fail "the job exited with $?: $(<log)"
    [[ $(<log) != *exeunt:* ]] || fail "the job said: $(<log)"
}

# Both ranks are process 2, so that number is alive in the survivor's namespace.
dead_agent() {
    HIDE_DEATH=1 ends_with 86 two_ranks "${pid[@]}" ./job loses_rank_0
    holds log 'rank 0 died' "$(site reduction)"
}

# Here process 2 of the agent's namespace began at another time, as if the rank had ended.
exec_is_no_death() {
    HIDE_DEATH=1 ends_with 86 two_ranks "${pid[@]}" ./job execs
    holds log 'the other program finished' 'rank 1 died'
}

"$1"
echo passed
