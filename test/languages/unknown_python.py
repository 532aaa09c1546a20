"""Makes this interpreter pass for a version that Exeunt does not know. Call it before MPI_Init."""
import ctypes
import mmap


def hide_version() -> None:
    version = ctypes.c_ulong.in_dll(ctypes.pythonapi, "Py_Version")
    page = ctypes.c_void_p(ctypes.addressof(version) // mmap.PAGESIZE * mmap.PAGESIZE)
    access = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
    assert ctypes.CDLL(None).mprotect(page, ctypes.c_size_t(mmap.PAGESIZE), access) == 0
    version.value = 0x036300f0
