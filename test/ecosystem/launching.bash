# shellcheck shell=bash
# What the tests of mpiexec and `exeunt run` share.
# shellcheck source=test/ecosystem/common.bash
. "$(dirname "$0")/common.bash"

# A DT_RPATH, as conda's packages have, wins over LD_LIBRARY_PATH.
rpath_to_engine() {
    local engine
    engine=$(sed -n 's/^INPUT(.* \(.*\))$/\1/p' "$prefix/lib/libmpi.so")
    echo "-Wl,--disable-new-dtags,-rpath,${engine%/*}"
}

# Builds ./pinned for the bare engine, with any more flags. Only a preload puts it on Exeunt.
build_pinned() {
    engine_mpicc "$programs/leak.c" "$(rpath_to_engine)" "$@" -o pinned
}

# Builds ./pinned so that it needs lib/libsite.so, which only the login of ./ssh puts on the path.
build_pinned_with_site_library() {
    mkdir lib
    echo 'int site_version;' | cc -shared -fPIC -x c - -o lib/libsite.so
    build_pinned -Llib -Wl,--no-as-needed -lsite
}

# Writes ./ssh, which runs its command on this machine, in the environment of a fresh login.
write_ssh() {
    cat >ssh <<'END'
#!/bin/sh
here=${0%/*}
while [ "${1#-}" != "$1" ]; do shift; done
mkdir -p "$here/$1"
host=$1
shift
exec env -i PATH="$PATH" HOME="$here" TMPDIR="$here/$host" LD_LIBRARY_PATH="$here/lib" \
    UCX_NET_DEVICES=lo sh -c "$*"
END
    chmod +x ssh
}

under_profiler() {
    prints 'the profiler saw it' "$@"
    on_exeunt "$@"
}
