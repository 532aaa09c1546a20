# shellcheck shell=bash
# Jobs under a real Slurm, which maint/slurm starts for this script alone.
#
# ranks: 0
# needs: !sanitizer
# timeout: 400
# run: pmi2
# needs: mpich
# run: pmix
# needs: openmpi4
# shellcheck source=test/centres/common.bash
. "$(dirname "$0")/common.bash"

if (($# == 1)); then
    exec "$(dirname "$0")/../../maint/slurm" bash -euo pipefail "$0" "$1" in-cluster
fi

# The two nodes share a host name and files, which only MPICH puts up with.
export SLURM_MPI_TYPE=$1
[[ $1 == pmi2 ]] && nodes=2 || nodes=1
build job -o job
engine_mpicc -g "-I$programs/../.." "$programs/job.c" -o bare-job

two_ranks() {
    timeout -k 3 90 srun -N "$nodes" -n 2 "$@"
}

# Waits for the end of job $1, whose record must then hold $2.
is_recorded() {
    local deadline=$((SECONDS + 90))
    while [[ -n $(squeue --noheader --jobs "$1") ]]; do
        ((SECONDS < deadline)) || fail "job $1 does not end"
        sleep 0.1
    done
    prints "$2" scontrol show job "$1"
}

# Prints the id of a batch job that runs the command $1, with its output in `output`.
submit() {
    sbatch --parsable -N "$nodes" -n 2 --output output --wrap "$1"
}

healthy() {
    passes_silently two_ranks ./job finishes
}

# The option is the default at many sites.
hang() {
    EXEUNT_REPORT_DIR=reports ends_with 86 two_ranks --kill-on-bad-exit exeunt run ./bare-job hangs
    holds log 'exeunt: deadlock' "$(site send)" 'this is batch job 2, step 0'
    is_recorded 2 'ExitCode=86:0'
    prints 'batch job 2, step 0' exeunt report reports/*.json --html -
    exeunt summary reports >table
    grep -qE "^bare-job +deadlock +$(site send) +1 +2 " table || fail "the summary is: $(<table)"
}

# Slurm's PMIx plugin ends the step itself, at once.
killed_rank() {
    nodes=1 ends_with failure two_ranks ./job loses_rank_1
    if [[ $SLURM_MPI_TYPE == pmi2 ]]; then
        holds log 'rank 1 died' "$(site reduction)"
    else
        holds log 'source = [slurm.pmix.3.0:1]'
    fi
    is_recorded 3 'ExitCode=0:9'
}

# The number of ranks that have a handler for SIGTERM.
ranks_with_handler() {
    grep -lxs job /proc/[0-9]*/comm | sed 's/comm$/status/' | xargs -r grep -hs '^SigCgt' |
        grep -c '[4-7c-f]...$'
}

last_words() {
    local id deadline=$((SECONDS + 90))
    id=$(submit 'srun ./job waits')
    await_status_of "$id.0"
    holds answer "this is batch job $id, step 0"
    await_status_of "$id"
    until [[ $(ranks_with_handler) == 2 ]]; do
        ((SECONDS < deadline)) || fail 'the job is not seen to stand still'
        sleep 0.1
    done
    scancel "$id"
    is_recorded "$id" 'JobState=CANCELLED'
    holds output 'exeunt: terminated' "$(site barrier)" 'await_file'
}

healthy
hang
killed_rank
last_words
echo passed
