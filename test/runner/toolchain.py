"""An MPI installation: its wrappers, its launcher, and what it can do."""
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .header import BadHeader, Case

TESTS = Path(__file__).resolve().parent.parent

HEADER_FEATURES = {
    "mpi4": "MPI_VERSION >= 4",
    "sessions": "defined MPI_SESSION_NULL",
    "abi": "defined MPI_ABI_VERSION",
    "mpich": "defined MPICH_VERSION && !defined MPI_ABI_VERSION",
    "mpich4": "MPICH_NUMVERSION / 10000000 == 4",
    "openmpi": "defined OPEN_MPI",
    "openmpi4": "OMPI_MAJOR_VERSION == 4",
    # MPICH 4.0 crashes when a session starts after the last one has ended.
    "sessions-restart": "defined MPI_ABI_VERSION || MPICH_NUMVERSION >= 50000000",
    # Over UCX, MPICH 4.0 cannot start processes.
    "spawn": "defined OPEN_MPI || defined MPI_ABI_VERSION || MPICH_NUMVERSION >= 50000000",
}
PROGRAM_FEATURES = {
    "cxx": ("probe.cpp", "#include <mpi.h>\nint main() { return MPI_Init(0, 0); }"),
    "cxx-bindings": ("probe.cpp", "#include <mpi.h>\nint main() { MPI::Init(); }"),
    "fortran": ("probe.f90", "include 'mpif.h'\ncall MPI_Init(i)\nend"),
    "use-mpi": ("probe.f90", "use mpi\ncall MPI_Init(i)\nend"),
    "use-mpi-f08": ("probe.f90", "use mpi_f08\ncall MPI_Init()\nend"),
}

# What lets each engine run quietly on one small machine, over loopback. The user's values win.
COMMON_ENV = {"UCX_NET_DEVICES": "lo", "HWLOC_COMPONENTS": "-gl,-opencl"}
OPENMPI_ENV = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
               "OMPI_MCA_pml": "ob1"}
OPENMPI4_ENV = {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_btl": "self,vader,tcp",
                "OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo",
                "OMPI_MCA_osc": "sm,pt2pt", "OMPI_MCA_odls_base_sigkill_timeout": "0"}
OPENMPI5_ENV = {"PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
                "OMPI_MCA_btl": "self,sm,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
                "OMPI_MCA_osc": "^ucx"}
# test.mk has the same for the unit tests, and says why.
SANITIZER_ENV = {"LSAN_OPTIONS": f"intercept_tls_get_addr=0:suppressions={TESTS}/engine-leaks.supp"
                                 ":print_suppressions=0",
                 "TSAN_OPTIONS": "intercept_tls_get_addr=0"}


def beside(mpicc: str, tool: str) -> str:
    """mpicc.mpich goes with mpifort.mpich, and so on."""
    path = Path(shutil.which(mpicc) or mpicc).absolute()
    return str(path.with_name(path.name.replace("mpicc", tool, 1)))


class Toolchain:
    def __init__(self, mpicc: str, mpiexec: str, flags: str, scratch: Path) -> None:
        self.wrappers = {".c": beside(mpicc, "mpicc"), ".cpp": beside(mpicc, "mpicxx")}
        self.launcher = shlex.split(mpiexec) or [beside(mpicc, "mpiexec")]
        for tool in (self.wrappers[".c"], self.launcher[0]):
            if not shutil.which(tool):
                sys.exit(f"{tool} was not found")
        self.launcher[0] = os.path.abspath(shutil.which(self.launcher[0]) or "")
        self.flags = shlex.split(flags)
        self.scratch = scratch
        self.known = {"sanitizer": "-fsanitize" in flags, "c": True, "shell": True}
        self.known["python"] = not self.known["sanitizer"]  # the interpreter is not instrumented
        if not self.header_says("1"):
            sys.exit(f"{mpicc} cannot compile a program that includes mpi.h")

    def wrapper(self, source: Path) -> str:
        return self.wrappers.get(source.suffix) or beside(self.wrappers[".c"], "mpifort")

    def probe(self, name: str, text: str, *flags: str) -> bool:
        source = Path(tempfile.mkdtemp(dir=self.scratch)) / name
        source.write_text(text + "\n")
        return bool(shutil.which(self.wrapper(source))) and subprocess.run(
            [self.wrapper(source), *self.flags, *flags, name], cwd=source.parent,
            capture_output=True).returncode == 0

    def header_says(self, condition: str) -> bool:
        return self.probe("probe.c", f"#include <mpi.h>\n#if !({condition})\n#error\n#endif", "-E")

    def mpi4py_fits(self) -> bool:
        """Whether this Python has an mpi4py that was built for this engine."""
        asks = ("import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI\n"
                "name, version = MPI.get_vendor()\n"
                "print('OMPI_MAJOR_VERSION' if name == 'Open MPI' else"
                " 'MPICH_NUMVERSION / 10000000', '==', version[0])")
        asked = subprocess.run([sys.executable, "-c", asks], capture_output=True, text=True)
        return (asked.returncode == 0 and self.has("python-reader")
                and self.header_says(asked.stdout.strip()))

    def has(self, feature: str) -> bool:
        if feature.startswith("!"):
            return not self.has(feature[1:])
        if feature in self.known:
            return self.known[feature]
        if feature in HEADER_FEATURES:
            found = self.header_says(HEADER_FEATURES[feature])
        elif feature in PROGRAM_FEATURES:
            found = self.probe(*PROGRAM_FEATURES[feature])
        elif feature == "python-reader":
            found = (3, 11) <= sys.version_info < (3, 15)
        elif feature == "mpi4py":
            found = self.mpi4py_fits()
        elif feature == "two-nodes":
            found = b"HYDRA" in subprocess.run([self.launcher[0], "--version"],
                                               capture_output=True).stdout
        else:
            raise BadHeader(f"no such feature: {feature}")
        return self.known.setdefault(feature, found)

    def environment(self) -> dict[str, str]:
        env = COMMON_ENV | SANITIZER_ENV
        if self.has("openmpi"):
            env |= OPENMPI_ENV | (OPENMPI4_ENV if self.has("openmpi4") else OPENMPI5_ENV)
        if self.has("sanitizer"):
            # These leak and are then unloaded, so no suppression could name them.
            env["HWLOC_PLUGINS_PATH"] = os.devnull
        env |= {name: value for name, value in os.environ.items() if not name.startswith("EXEUNT_")}
        env["PYTHON"] = sys.executable
        # A test that starts tools or jobs of its own finds the ones under test.
        env["PATH"] = f"{Path(self.launcher[0]).parent}:{env.get('PATH', os.defpath)}"
        return env

    def build(self, case: Case) -> tuple[list[str], str]:
        """The command that starts the program, or none and the compiler's complaint."""
        if case.language == "python":
            return [sys.executable, str(case.path)], ""
        if case.language == "shell":
            return ["bash", "-euo", "pipefail", str(case.path)], ""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        helpers = [case.path.parent / name for name in case.sources]
        objects = [f"{helper.name}.o" for helper in helpers]
        steps = [(helper, ["-c", "-o", name]) for helper, name in zip(helpers, objects)]
        steps.append((case.path, [*objects, "-o", case.path.stem, *case.flags]))
        for source, more in steps:
            strict = ["-Wall", "-Werror"] if source.suffix in self.wrappers else []
            standard = ["-std=c++20"] if source.suffix == ".cpp" else []
            done = subprocess.run(
                [self.wrapper(source), "-g", "-pthread", f"-I{TESTS}", *strict, *standard,
                 *self.flags, str(source), *more], cwd=folder, capture_output=True, text=True)
            if done.returncode != 0:
                return [], done.stdout + done.stderr
        return [str(folder / case.path.stem)], ""

    def launch_flags(self, ranks: int, nodes: int) -> list[str]:
        hosts = f"127.0.0.1:{(ranks + 1) // 2},127.0.0.2:{ranks // 2}"
        spread = ["-launcher", "fork", "-iface", "lo", "-hosts", hosts] if nodes == 2 else []
        return [*self.launcher, *spread, "-n", str(ranks)] if ranks else []
