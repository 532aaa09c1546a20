"""Finds the bare engine under an Exeunt, and builds the program for both."""
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runner.toolchain import TESTS, Toolchain, beside

SOURCES = Path(__file__).resolve().parent.parent
FLAGS = ("-g", "-pthread", "-Wall", "-Werror")


def engine_library(mpicc):
    """The path of the library under this Exeunt, or None if `mpicc` is a bare engine's."""
    command = Path(beside(mpicc, "mpicc")).with_name("exeunt")
    if not command.exists():
        return None
    info = subprocess.run([command, "info"], stdout=subprocess.PIPE, text=True, check=True).stdout
    found = re.search(r"^Engine: .*\((/.*)\)$", info, re.MULTILINE)
    return Path(found[1]) if found else sys.exit(f"{command} info names no engine")


def bare_mpicc_for(library):
    """Debian gives each engine's tools a suffix. Elsewhere they are in bin, beside lib."""
    if library.is_relative_to("/usr/lib") or library.is_relative_to("/lib"):
        suffixed = "mpicc.mpich" if "mpich" in library.name else "mpicc.openmpi"
        return shutil.which(suffixed) or "/usr/bin/mpicc"
    return str(library.parent.parent / "bin" / ("mpicc_abi" if "abi" in library.name else "mpicc"))


def toolchains(options, scratch):
    """The bare engine's tools, and those under test."""
    library = engine_library(options.mpicc)
    bare = options.bare_mpicc or (bare_mpicc_for(library) if library else options.mpicc)
    tested = Toolchain(options.mpicc, "", options.flags, scratch)
    # conda-forge's wrappers name a compiler that is not installed, and MPICH's adds no rpath.
    for variable in ("MPICH_CC", "OMPI_CC"):
        os.environ.setdefault(variable, "cc")
    rpath = f" -Wl,-rpath,{library.parent}" if library else ""
    launcher = beside(bare, "mpiexec").removesuffix("_abi")
    return Toolchain(bare, launcher, options.flags + rpath, scratch), tested


class Binaries:
    """The objects are compiled once, since Exeunt uses the engine's own mpi.h."""

    def __init__(self, bare, tested, folder):
        self.folder = folder
        self.bare = bare
        sources = sorted(SOURCES.glob("*.c"))
        self.run_all(
            [[bare.wrappers[".c"], *FLAGS, *bare.flags, f"-I{TESTS}", "-c", source]
             for source in sources]
            + [["cc", *FLAGS, "-shared", "-fPIC", source, "-o", f"lib{source.stem}.so"]
               for source in (SOURCES / "libraries").glob("*.c")])
        self.run_all(
            [[tools.wrappers[".c"], *FLAGS, *tools.flags, "-rdynamic",
              *(f"{source.stem}.o" for source in sources), "-L.", f"-Wl,-rpath,{folder}",
              "-lcleanup", *(["-Wl,--push-state,--no-as-needed,-llarge_tls,--pop-state"] * tls),
              "-o", self.path(tools, tls)] for tools in (bare, tested) for tls in (False, True)]
            + [["cc", *FLAGS, SOURCES / "children/serial_tool.c", "-L.", f"-Wl,-rpath,{folder}",
                "-lserial_mpi", "-o", "serial_tool"]])

    def path(self, tools, large_tls):
        name = "bare" if tools is self.bare else "tested"
        return str(self.folder / (name + ("-large-tls" if large_tls else "")))

    def run_all(self, commands):
        def run(command):
            return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for done in pool.map(run, commands):
                if done.returncode != 0:
                    sys.exit(done.stdout + done.stderr)

    def kinds(self):
        """The names that --only takes."""
        return subprocess.run([self.path(self.bare, False), "list"], stdout=subprocess.PIPE,
                              text=True, check=True).stdout.split()
