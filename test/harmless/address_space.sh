# shellcheck shell=bash
# Under `ulimit -v`, address space counts even if it is never touched. On one node the watch must
# add neither a malloc arena (64 MB) nor a stack of the default size (8 MB).
#
# ranks: 0
# needs: !sanitizer
# timeout: 45
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

most_added_kb=6000
build anonymous_memory -o job
ulimit -S -s 8192

EXEUNT_WATCH=off passes_silently launch -n 2 ./job unwatched
passes_silently launch -n 2 ./job watched

excess=
for reference in unwatched.*; do
    stage=${reference#*.}
    added=$(($(<"watched.$stage") - $(<"$reference")))
    ((added <= most_added_kb)) || excess+=" $stage: $added kB."
done
[[ -z $excess ]] || fail "the watch added too much.$excess"
echo passed
