# shellcheck shell=bash
# Programs that were not built with Exeunt, and what mpiexec and `exeunt run` do for them.
#
# ranks: 0
# needs: !sanitizer
# timeout: 120
# run: existing_binary
# run: spawned_child
# needs: spawn
# run: interpreter
# run: profiler
# run: address_sanitizer
# run: foreign_abi
# run: other_children
# run: launcher_flags
# run: working_directory
# run: env_command
# run: fortran_binary
# needs: fortran
# run: unusual_programs
# shellcheck source=test/ecosystem/launching.bash
. "$(dirname "$0")/launching.bash"

existing_binary() {
    engine_mpicc "$programs/leak.c" -o plain
    build_pinned
    [[ $(EXEUNT_LEAKS=report ./plain 2>&1) != *exeunt:* ]] || fail 'the bare build is on Exeunt'
    on_exeunt mpiexec -n 2 ./plain
    on_exeunt mpiexec -n 1 ./pinned : -n 1 ./plain
    on_exeunt mpiexec -n 1 sh -c ./pinned
    on_exeunt "$ENGINE_MPIEXEC" -n 2 exeunt run ./pinned
    on_exeunt mpiexec -n 1 exeunt run ./plain
    fails 127 ./missing exeunt run ./missing
}

spawned_child() {
    engine_mpicc "$programs/leak.c" -o parent
    engine_mpicc "$programs/leak.c" "$(rpath_to_engine)" -o child
    on_exeunt mpiexec -n 1 ./parent ./child
}

interpreter() {
    cc "$programs/load.c" -ldl -o load
    engine_mpicc -shared -fPIC "$programs/leak.c" "$(rpath_to_engine)" -o module.so
    on_exeunt mpiexec -n 2 ./load ./module.so
    for facade in "$prefix"/lib/exeunt/facade/*; do
        fails failure exeunt: mpiexec -n 1 ./load "${facade##*/}"
    done
}

profiler() {
    engine_mpicc -shared -fPIC "$programs/profiler.c" -o libprofiler.so
    mpicc "$programs/leak.c" -o ours
    LD_PRELOAD=$PWD/libprofiler.so under_profiler mpiexec -n 1 ./ours
    LD_PRELOAD=$PWD/libprofiler.so under_profiler exeunt run ./ours

    mpicc "$programs/leak.c" "$programs/profiler.c" -o built_in
    mpicc "$programs/leak.c" -L. "-Wl,-rpath,$PWD" -profile=profiler -o linked
    engine_mpicc "$programs/leak.c" -L. "-Wl,-rpath,$PWD" -lprofiler -o bare
    engine_mpicc "$programs/leak.c" -L. "-Wl,-rpath,$PWD" -lprofiler "$(rpath_to_engine)" -o pinned
    for program in built_in linked bare pinned; do under_profiler mpiexec -n 1 ./$program; done
    under_profiler mpiexec -n 1 env ./linked
}

address_sanitizer() {
    mpicc -fsanitize=address "$programs/leak.c"
    ASAN_OPTIONS=detect_leaks=0 on_exeunt mpiexec -n 1 ./a.out
    build_pinned -fsanitize=address
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=1 on_exeunt mpiexec -n 1 ./pinned
    on_exeunt mpiexec -n 1 env ASAN_OPTIONS=detect_leaks=0 ./pinned
    echo 'ASAN_OPTIONS=detect_leaks=0 exec ./pinned' >replaces-options
    on_exeunt mpiexec -n 1 sh replaces-options
}

foreign_abi() {
    local other=mpicc.openmpi
    [[ -e $prefix/lib/exeunt/facade/libmpi.so.40 ]] && other=mpicc.mpich
    need $other
    $other "$programs/leak.c" -o foreign
    fails 126 'another MPI' mpiexec -n 1 ./foreign
    fails 126 'another MPI' exeunt run ./foreign
    fails failure 'another MPI' mpiexec -n 1 sh -c ./foreign
    mpiexec -n 1 cp ./foreign copy

    # The other ranks must not be left waiting in MPI_Init.
    build_pinned
    fails 126 'another MPI' mpiexec -n 1 ./pinned : -n 1 ./foreign

    # The program is the one in the rank's folder, not its namesake in ours.
    mkdir work
    mv pinned work/foreign
    on_exeunt mpiexec -wdir work -n 1 ./foreign
}

other_children() {
    [[ $(exeunt run cat /proc/self/maps) == *libexeunt* ]] || fail 'the core is not preloaded'
    ! exeunt run grep -E 'libmpi|libuc[pst]|libstdc|libhwloc|libdw' /proc/self/maps ||
        fail 'a child that uses no MPI loaded more than the core'
    # shellcheck disable=SC2016
    fails 129 '' env --default-signal=HUP exeunt run sh -c 'kill -HUP $$; sleep 5'
    local handled=(grep 'Sig[IC]' /proc/self/status)
    [[ $(exeunt run "${handled[@]}") == "$("${handled[@]}")" ]] || fail 'signal handling changed'
    [[ $(exeunt run printf '<%s>' 'a b' '' -n 2>&1) == '<a b><><-n>' ]] || fail 'arguments changed'

    echo 'int puts(const char *); int main(void) { puts("once"); }' | cc -static -x c - -o static
    [[ $(mpiexec -n 1 ./static) == once ]] || fail 'a static program did not run exactly once'
}

launcher_flags() {
    fails 7 '' mpiexec -n 1 sh -c 'exit 7'
    COLOUR='dark green' prints 'dark green' mpiexec -n 1 printenv COLOUR
    prints '<-x><LD_PRELOAD=a b><>' mpiexec -n 1 printf '<%s>' -x 'LD_PRELOAD=a b' ''
    LD_PRELOAD=libm.so.6 prints "libm.so.6:$prefix/lib/libexeunt" mpiexec -n 1 printenv LD_PRELOAD
    for limit in 3 20; do # a loaded machine may not start the job within the first
        SECONDS=0
        # Hydra's status after a timeout is now and then 0.
        MPIEXEC_TIMEOUT=$limit mpiexec -n 1 sh -c 'touch started && exec sleep 60' || true
        [[ ! -e started ]] || break
    done
    [[ -e started ]] || fail 'the job did not start'
    ((SECONDS < 60)) || fail 'MPIEXEC_TIMEOUT was ignored'
}

working_directory() {
    mkdir work
    engine_mpicc -shared -fPIC "$programs/profiler.c" -o libprofiler.so
    engine_mpicc "$programs/leak.c" -L. "-Wl,-rpath,$PWD" -lprofiler -o work/profiled
    under_profiler mpiexec -wdir work -n 1 ./profiled
}

env_command() {
    build_pinned
    on_exeunt mpiexec -n 1 env LD_PRELOAD=libm.so.6 ./pinned
    on_exeunt exeunt run env -u COLOUR LD_PRELOAD= ./pinned
    prints '<LD_PRELOAD=a>' exeunt run env printf '<%s>' LD_PRELOAD=a
}

# The engine's Fortran library defines MPI_ names ahead of the core, but is no profiler.
fortran_binary() {
    printf '%s\n' "include 'mpif.h'" 'call MPI_Init(i)' \
        'call MPI_Type_contiguous(2, MPI_INTEGER, j, i)' 'call MPI_Finalize(i)' end >leak.f90
    mpifort -c leak.f90
    local wrapper=${ENGINE_MPICC%/*}/mpifort${ENGINE_MPICC##*/mpicc}
    need "$wrapper"
    MPICH_FC=gfortran OMPI_FC=gfortran "$wrapper" leak.o "$(rpath_to_engine)" -o fortran
    on_exeunt mpiexec -n 1 ./fortran
    # shellcheck disable=SC2016
    prints libexeunt.so exeunt run sh -c 'echo "$LD_PRELOAD"' ./fortran
}

unusual_programs() {
    fails 2 'run needs a program' exeunt run --
    build_pinned
    cp pinned "a b;\$c"
    on_exeunt mpiexec -n 1 "./a b;\$c"
    head -c 2000 pinned >truncated
    chmod +x truncated
    mpiexec -n 1 cp ./truncated copy
    printf '#!/no/such/shell\n' >orphan
    chmod +x orphan
    fails 127 'cannot run ./orphan' exeunt run ./orphan
}

"$1"
echo passed
