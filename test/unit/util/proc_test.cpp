#include "util/process/proc.hpp"

#include "unit.hpp"

#include <array>
#include <cerrno>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace exeunt;

UNIT_TEST(proc, memory_is_read_where_process_vm_readv_is_forbidden) {
    std::array<sock_filter, 4> rules = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog filter = {rules.size(), rules.data()};
    // An emulator refuses the filter, and lacks the call anyway.
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
    ck_assert_int_eq(process_vm_readv(getpid(), nullptr, 0, nullptr, 0, 0), -1);

    const int value = 86;
    ck_assert_int_eq(proc::read_value<int>(reinterpret_cast<std::uintptr_t>(&value)), value);
    ck_assert_int_eq(proc::read_value<int>(0), 0);
}
