# shellcheck shell=bash
# mpiexec over Hydra, MPICH's launcher, and its ways to describe a job.
#
# ranks: 0
# needs: !sanitizer two-nodes
# timeout: 120
# run: environment_flags
# run: configuration_files
# run: other_node
# run: pmi_port
# run: nothing_else_changes
# run: without_the_hook
# run: spawned_child_with_a_preload
# needs: spawn
# shellcheck source=test/ecosystem/launching.bash
. "$(dirname "$0")/launching.bash"

environment_flags() {
    prints "libm.so.6:$prefix" mpiexec -genv LD_PRELOAD libm.so.6 -n 1 printenv LD_PRELOAD
    prints "libm.so.6:$prefix" mpiexec -n 1 -env LD_PRELOAD=libm.so.6 printenv LD_PRELOAD
    prints "libm.so.6:$prefix" mpiexec -genv=LD_PRELOAD=libm.so.6 -n=1 printenv LD_PRELOAD
    prints facade:/opt mpiexec -genv LD_LIBRARY_PATH /opt -n 1 printenv LD_LIBRARY_PATH
    prints libexeunt mpiexec -genvnone -n 1 printenv LD_PRELOAD
}

configuration_files() {
    build_pinned
    echo '-genv LD_PRELOAD libm.so.6 -n 2 ./pinned' >global.conf
    on_exeunt mpiexec -configfile global.conf
    on_exeunt mpiexec -configfile=global.conf
    printf '%s\n' '-n 1 -env LD_PRELOAD libm.so.6 ./pinned' '-n 1 ./pinned' >two.conf
    on_exeunt mpiexec -configfile two.conf
    echo '-genv LD_PRELOAD libm.so.6' >site.conf
    HYDRA_CONFIG_FILE=site.conf on_exeunt mpiexec -n 1 ./pinned
}

other_node() {
    build_pinned_with_site_library
    write_ssh
    unset LD_LIBRARY_PATH
    on_exeunt mpiexec -launcher ssh -launcher-exec "$PWD/ssh" -iface lo -hosts 127.0.0.2:2 \
        -n 1 ./pinned : -n 1 ./pinned
}

pmi_port() {
    build_pinned
    on_exeunt mpiexec -pmi-port -n 2 ./pinned
    need mpicc.openmpi
    mpicc.openmpi "$programs/leak.c" -o foreign
    fails 126 'another MPI' mpiexec -pmi-port -n 1 ./pinned : -n 1 ./foreign
}

nothing_else_changes() {
    local preload
    preload=$(mpiexec -n 1 printenv LD_PRELOAD)
    [[ $preload == "$prefix/lib/libexeunt.so.0" ]] || fail "the rank's LD_PRELOAD is $preload"
    [[ $(echo input | mpiexec -n 1 cat) == input ]] || fail 'the rank did not get stdin'
    fails failure 'execvp error on file ./missing' mpiexec -n 1 ./missing
}

# Only some Hydras have -hybrid-hosts, so here the word goes to the program, which ignores it.
without_the_hook() {
    # shellcheck disable=SC2016
    local program=(sh -c 'echo "<$LD_PRELOAD>"' -hybrid-hosts) core=$prefix/lib/libexeunt.so.0
    prints "<$core>" mpiexec -n 1 "${program[@]}"
    prints "<libm.so.6:$core>" mpiexec -genv LD_PRELOAD libm.so.6 -n 1 "${program[@]}"
    prints "<libm.so.6:$core>" mpiexec -n 1 -env LD_PRELOAD=libm.so.6 "${program[@]}"
}

spawned_child_with_a_preload() {
    build_pinned
    echo '-genv LD_PRELOAD libm.so.6 -n 1 ./pinned ./pinned' >job.conf
    on_exeunt mpiexec -configfile job.conf
}

"$1"
echo passed
