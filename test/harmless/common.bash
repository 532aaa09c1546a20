# shellcheck shell=bash disable=SC2034
# What the scripts of this folder share. Each `run:` of a header is a function of its script.
# shellcheck source=test/ecosystem/common.bash
. "$(dirname "$0")/../ecosystem/common.bash"

export EXEUNT_WATCH_DELAY=0.01 EXEUNT_NET_DEVICES=lo
two_hydra_nodes=(-launcher fork -iface lo -hosts '127.0.0.1,127.0.0.2')

# Compiles programs/$1.c with the MPI under test.
build() {
    mpicc -g -Wall -Werror "-I$programs/../.." "$programs/$1.c" "${@:2}"
}

# The same with no MPI.
build_plain() {
    cc -g -Wall -Werror "$programs/$1.c" "${@:2}"
}

# The runner's own time limit would end only the script, and leave the job behind.
launch() {
    timeout -k 3 15 mpiexec "$@"
}

# The command passes, and Exeunt says nothing. What it printed is left in `output`.
passes_silently() {
    output=$("$@" 2>&1) || fail "$* exited with $?: $output"
    [[ $output == *passed* && $output != *exeunt:* && $output != *'CHECK failed'* ]] ||
        fail "$* printed: $output"
}
