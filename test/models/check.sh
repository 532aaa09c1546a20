# shellcheck shell=bash
# Spin finds no error in any interleaving of each model, and finds each planted fault.
#
# ranks: 0
# needs: mpich !sanitizer
# timeout: 300
# run: slot
# args: NO_RELEASE NO_FENCE NO_SECOND_LOOK NO_ACTIVITY
# run: deferred_free
# args: CHECK_BEFORE_NOTING NOBODY_AGREED NO_ACKNOWLEDGEMENT
# shellcheck source=test/ecosystem/common.bash
. "$(dirname "$0")/../ecosystem/common.bash"

need spin
model=$(dirname "$0")/$1.pml

# With the compiler's flag $1, and spin's flags after it.
verify() {
    spin "${@:2}" -a "$model"
    cc "$1" -w -DSAFETY -DNOFAIR pan.c -o pan
    ./pan -n
}

output=$(verify -O1)
[[ $output == *'errors: 0'* && $output != *'too small'* && $output != *'not completed'* ]] ||
    fail "$output"
grep 'states, stored' <<<"$output"
for fault in "${@:2}"; do
    prints 'assertion violated' verify -O0 "-D$fault"
done
echo passed
