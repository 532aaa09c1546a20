"""Runs one job, on the bare engine or on the MPI under test."""
import json
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from runner.job import stop, text_of

from .record import Record, bytes_recorded, read_record

# Seconds in which no rank takes a step, after which a job counts as hung. A bare job that is
# stopped too soon is only left out, while a tested one would fail the test.
BARE_IDLE_LIMIT = 10
TESTED_IDLE_LIMIT = 25
START_LIMIT = 60  # seconds to get through MPI_Init, for which many jobs compete at first
REMOTE_SHELL = Path(__file__).resolve().parent / "remote-shell"
WATCH_ENV = {"EXEUNT_WATCH_DELAY": "0.01", "EXEUNT_NET_DEVICES": "lo"}
# Several jobs share the cores, so ranks must yield and must not all be bound to the first cores.
OPENMPI_ENV = {"OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_hwloc_base_binding_policy": "none"}

cancelled = threading.Event()  # set on an interrupt, so that every worker stops its job


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Run:
    status: Optional[int]  # None if the job hung
    stdout: str
    stderr: str
    seconds: float
    record: Record
    reports: list[dict]


def wait_while_it_moves(job, folder, idle_limit):
    """Returns the status. A limit on the whole job would have to grow with the machine's load."""
    recorded, idle = 0, 0
    while idle < (idle_limit if recorded else START_LIMIT):
        try:
            return job.wait(1)
        except subprocess.TimeoutExpired:
            if cancelled.is_set():
                raise Cancelled from None
        before, recorded = recorded, bytes_recorded(folder)
        idle = idle + 1 if recorded == before else 0
    return None


class Launcher:
    def __init__(self, tools, binaries, only, check=False):
        self.tools = tools
        self.binaries = binaries
        self.only = [only] if only else []
        self.idle_limit = BARE_IDLE_LIMIT if tools is binaries.bare else TESTED_IDLE_LIMIT
        self.is_openmpi = tools.has("openmpi")
        self.is_openmpi4 = tools.has("openmpi4")
        self.env = tools.environment() | WATCH_ENV | (OPENMPI_ENV if self.is_openmpi else {})
        self.check = check
        if check:
            self.env["EXEUNT_CHECK"] = "on"  # the program reads it too, on both sides
        if not self.is_openmpi:
            self.env["LD_PRELOAD"] = str(binaries.folder / "libsame_session.so")

    def launch_flags(self, shape):
        if shape.nodes == 1 or not self.is_openmpi:
            return self.tools.launch_flags(shape.ranks, shape.nodes)
        hosts = f"127.0.0.1:{(shape.ranks + 1) // 2},127.0.0.2:{shape.ranks // 2}"
        # Bare Open MPI passes no variable of ours to another node unless it is asked to.
        forwarded = ["-x", "EXEUNT_CHECK"] if self.check else []
        return [*self.tools.launch_flags(shape.ranks, 1), "-H", hosts, *forwarded]

    def has_windows(self, shape):
        """Between nodes Open MPI 4 has only osc/pt2pt, which refuses MPI_THREAD_MULTIPLE."""
        return not (self.is_openmpi4 and shape.threads and shape.nodes > 1)

    def command(self, mode, shape, seeds):
        linked_by = self.binaries.bare if shape.prebuilt else self.tools
        return [*(["prlimit", *shape.limits] if shape.limits else []), *self.launch_flags(shape),
                self.binaries.path(linked_by, shape.large_tls), mode,
                "multiple" if shape.threads else "single",
                "windows" if self.has_windows(shape) else "no-windows",
                str(shape.number), str(seeds.start), str(len(seeds)), *self.only]

    def environment(self, shape, folder):
        # Open MPI's launchers race to make their session folders if they share a TMPDIR.
        env = self.env | {"EXEUNT_REPORT_DIR": str(folder), "TMPDIR": str(folder)}
        if shape.defers:
            env["EXEUNT_ON_DEADLOCK"] = "defer"
        if self.is_openmpi and shape.nodes > 1:
            env["OMPI_MCA_plm_rsh_agent"] = str(REMOTE_SHELL)
            env["NODE_NAME_LIBRARY"] = str(self.binaries.folder / "libnode_name.so")
            env["OMPI_MCA_btl"] = "self,tcp"  # the nodes share /dev/shm, where files could clash
        return env

    def run(self, mode, shape, seeds, settings=None):
        with (tempfile.TemporaryDirectory(prefix="random-", ignore_cleanup_errors=True) as name,
              tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr):
            folder = Path(name)
            started = time.monotonic()
            # All jobs stay in one session, for the reason in libraries/same_session.c.
            job = subprocess.Popen(
                self.command(mode, shape, seeds), cwd=folder,
                env=self.environment(shape, folder) | (settings or {}), stdin=subprocess.DEVNULL,
                stdout=stdout, stderr=stderr, process_group=0)
            try:
                status = wait_while_it_moves(job, folder, self.idle_limit)
            finally:
                if job.poll() is None:
                    stop(job)
            return Run(status, text_of(stdout), text_of(stderr), time.monotonic() - started,
                       read_record(folder),
                       [json.loads(path.read_text()) for path in folder.glob("*.json")])
