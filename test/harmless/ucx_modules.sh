# shellcheck shell=bash
# The channel between nodes needs only UCX's built-in tcp. It must not load UCX's modules, which
# start CUDA and InfiniBand, in a rank whose engine does not use UCX.
#
# ranks: 0
# needs: openmpi4 !sanitizer
# shellcheck source=test/harmless/common.bash
. "$(dirname "$0")/common.bash"

# Stands in for ssh. Each loopback address is a node, with a temporary folder of its own.
cat >remote_shell <<'SH'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
export TMPDIR="$PWD/$1"
mkdir -p "$TMPDIR"
shift
exec sh -c "$*"
SH
chmod +x remote_shell
export OMPI_MCA_plm_rsh_agent=$PWD/remote_shell OMPI_MCA_plm_rsh_no_tree_spawn=1
export OMPI_MCA_btl=self,tcp OMPI_MCA_rtc=^hwloc

build without_ucx_modules -o job
passes_silently launch -H 127.0.0.2,127.0.0.3 -n 2 ./job
[[ $output != *'no channel'* ]] || skip 'needs a build with UCX'
echo passed
