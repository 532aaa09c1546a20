# shellcheck shell=bash
# A plugin's constructor holds the loader's lock. It waits in MPI while the watch describes its
# rank, and then finalizes.
#
# ranks: 0
# needs: !sanitizer
# run: stall
# run: status
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

build waiting_plugin -shared -fPIC -o plugin.so
build plugin_host -o host

# The report of the stall is allowed.
stall() {
    EXEUNT_STALL=1 prints passed launch -n 2 ./host 'sleep 2.5'
}

# The bare engine has no such tool. With or without an answer, the job must finish.
status() {
    # shellcheck disable=SC2016 # the parent is the rank that runs the command
    passes_silently launch -n 2 ./host 'sleep 0.2; timeout 3 exeunt status $PPID >answer 2>&1'
}

"$1"
echo passed
