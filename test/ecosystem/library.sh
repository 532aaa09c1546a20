# shellcheck shell=bash
# What the core library needs and exports. It is preloaded into programs that bring their own
# libstdc++, UCX and hwloc, so neither list may grow by accident.
#
# ranks: 0
# needs: !sanitizer
# run: needed
# run: exported
# run: classified
# shellcheck source=test/ecosystem/common.bash
. "$(dirname "$0")/common.bash"

core=$prefix/lib/libexeunt.so.0
engine=$(sed -n 's/^INPUT(.* \(.*\))$/\1/p' "$prefix/lib/libmpi.so")

needed() {
    objdump -p "$core" | awk '$1 == "NEEDED" { print $2 }' >needed
    prints libc.so cat needed
    ! grep -Ev '^(libc|libm|libgcc_s|libdl|libpthread|librt|ld[-a-z0-9_]*)\.so' needed ||
        fail 'the core needs more than the C library'
    ! nm -Du "$core" | grep -E ' (P?MPI|ompi|ucp)_' || fail 'the core names a symbol of the engine'
}

symbols() {
    nm -D --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

# Our own names are pinned in a file. Every other must replace one of the engine's.
exported() {
    symbols "$core" >ours
    grep '^exeunt_' ours | diff <(sort "$(dirname "$0")/exported.txt") - ||
        fail 'the extensions differ from exported.txt'
    symbols "$engine" "${engine%/*}"/libmpi*{fort,mpifh}.so.* >theirs 2>/dev/null || true
    ! comm -23 ours theirs | grep -v '^exeunt_\|^__asan_default_options$' || fail 'the engine has no such symbols'
    diff <(grep '^MPI_' ours) <(sed -n 's/^PMPI_/MPI_/p' ours) || fail 'MPI_ and PMPI_ differ'
    grep -qx MPI_Finalize ours || fail 'MPI_Finalize is not exported'
}

# The table of calls must say what each function of the engine does to the lifecycle.
classified() {
    local root
    root=$(dirname "$0")/../..
    "$root/maint/generate-wrappers" --check "$root/src/pmpi/calls.txt" /dev/null "$engine" ||
        fail 'a function is not classified'
    sed 's/^Type_dup /Type_forgotten /' "$root/src/pmpi/calls.txt" >lacking.txt
    ! "$root/maint/generate-wrappers" --check lacking.txt /dev/null "$engine" >missing ||
        fail 'a missing function went unnoticed'
    prints MPI_Type_dup cat missing
}

"$1"
echo passed
