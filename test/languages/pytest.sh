#!/bin/bash
# Under pytest's default capture, a hang is reported with the test's line.
#
# ranks: 0
# needs: mpi4py
# timeout: 90
if ! "$PYTHON" -c 'import pytest' 2>/dev/null; then
    echo "$PYTHON has no pytest"
    exit 77
fi
cat >test_halo.py <<'END'
from mpi4py import MPI

def test_swap():
    comm = MPI.COMM_WORLD
    assert comm.recv(source=1 - comm.rank)
END
mpiexec -n 2 "$PYTHON" -m pytest -q test_halo.py 2>log && exit 1
cat log
grep -q 'comm.recv at test_halo.py:5' log
grep -q pluggy log && exit 1
echo passed
