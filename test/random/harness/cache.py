"""Keeps bare runs in a folder, so that a second test of the same seeds needs only its own side."""
import hashlib
import os
import pickle
import tempfile

from runner.toolchain import TESTS

from .build import SOURCES

# Besides the C sources, these decide how a job is launched and what is read from it.
LAUNCH_FILES = (SOURCES / "harness/build.py", SOURCES / "harness/launch.py",
                SOURCES / "harness/record.py", SOURCES / "harness/remote-shell",
                TESTS / "mpi_test.h", TESTS / "runner/toolchain.py")


def fingerprint(launcher):
    """Changes with the generator, the engine and the engine's settings."""
    tools = launcher.tools
    settings = sorted(item for item in launcher.env.items()
                      if item[0].startswith(("OMPI_", "PRTE_", "UCX_", "MPIR_", "HYDRA_")))
    digest = hashlib.sha256(repr((tools.launcher, os.stat(tools.launcher[0]).st_mtime, tools.flags,
                                  launcher.only, launcher.check, settings)).encode())
    for path in (*sorted(SOURCES.rglob("*.[ch]")), *LAUNCH_FILES):
        digest.update(path.read_bytes())
    return digest.hexdigest()


class BareCache:
    """With no folder, every job is launched."""

    def __init__(self, folder, launcher):
        self.folder = folder
        self.fingerprint = fingerprint(launcher)
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def get_or_run(self, shape, seeds, launch):
        if not self.folder:
            return launch()
        key = hashlib.sha256(repr((self.fingerprint, shape, seeds)).encode()).hexdigest()
        path = self.folder / f"{key}.pickle"
        if path.exists():
            return pickle.loads(path.read_bytes())
        run = launch()
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as partial:
            pickle.dump(run, partial)
        os.replace(partial.name, path)  # so that an interrupted test leaves no half of an entry
        return run
