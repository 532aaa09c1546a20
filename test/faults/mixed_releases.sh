# shellcheck shell=bash
# A job with a rank of another release runs unwatched, says so in one line, and finishes.
#
# ranks: 0
# needs: !sanitizer
# timeout: 90
# run: one_node
# run: two_nodes
# needs: mpich
# shellcheck source=test/ecosystem/common.bash
. "$(dirname "$0")/../ecosystem/common.bash"

export EXEUNT_LEAKS=report
mpicc -g "-I$programs/../.." "$programs/leaks_a_group.c" -o new
engine_mpicc "-I$programs/../.." "$programs/first_release.c" -o old

# With either release as rank 0, the job prints the line $1 times. The rest is for the launcher.
finishes() {
    local output order
    for order in 'new old' 'old new'; do
        output=$("$ENGINE_MPIEXEC" "${@:2}" -n 1 "./${order% *}" : -n 1 "./${order#* }" 2>&1) ||
            fail "$order exited with $?: $output"
        [[ $(grep -c passed <<<"$output") == 2 && $output == *MPI_Comm_group* &&
        $(grep -c 'hangs will not be reported' <<<"$output") == "$1" ]] || fail "$order: $output"
    done
}

one_node() {
    finishes 1
    EXEUNT_WATCH=off finishes 0
}

two_nodes() {
    UCX_NET_DEVICES=lo finishes 1 -launcher fork -iface lo -hosts 127.0.0.1:1,127.0.0.2:1
}

"$1"
echo passed
