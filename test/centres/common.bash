# shellcheck shell=bash
# What the scripts of this folder share. Each `run:` of a header is a function of its script.
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/../harmless/common.bash"

export EXEUNT_WATCH_DELAY=0.1

# The file:line that ends in the comment $1.
site() {
    echo "job.c:$(grep -n "/\* $1 \*/" "$programs/job.c" | cut -d: -f1)"
}

# The file $1 holds each of the other arguments.
holds() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "$1 lacks '$text': $(<"$1")"
    done
}

# The command $2... exits with $1, or with `failure` for any status but 0. Its output is in `log`.
ends_with() {
    local status=0
    "${@:2}" >log 2>&1 || status=$?
    [[ $status == "$1" || $1 == failure && $status != 0 ]] ||
        fail "${*:2} exited with $status, not $1: $(<log)"
}

# Asks until an answer shows rank 0 in the barrier, since a rank that is slow to answer is left out.
await_status_of() {
    local deadline=$((SECONDS + 60))
    until exeunt status "$1" >answer 2>&1 && grep -qF "$(site barrier)" answer; do
        ((SECONDS < deadline)) || fail "exeunt status $1 said: $(<answer)"
        sleep 0.1
    done
}
