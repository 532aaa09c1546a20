#!/bin/bash
# A collector that frees a window on one rank. JULIA names a Julia whose MPI.jl is set up for this
# installation, as doc/install.md says; maint/languages sets it.
#
# ranks: 0
# timeout: 600
if [[ -z ${JULIA-} ]]; then
    echo 'JULIA is not set'
    exit 77
fi
program=$(dirname "$0")/../../doc/examples/collector.jl

status=0
mpiexec -n 2 "$JULIA" "$program" 2>log || status=$?
cat log
((status == 86))
report=$(sed 's/^exeunt: *//' log | tr '\n' ' ')
for text in 'in a finalizer at collector.jl:18' 'MPI_Win_create at collector.jl:5' 'collector.jl:19'; do
    grep -qF "$text" <<<"$report"
done

for level in serialized multiple; do
    EXEUNT_ON_DEADLOCK=defer mpiexec -n 2 "$JULIA" "$program" $level 2>log | grep 'with 2 ranks'
    grep 'in a finalizer at collector.jl:18' log
done
echo passed
