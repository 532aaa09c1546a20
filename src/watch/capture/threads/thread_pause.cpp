#include "watch/capture/threads/thread_pause.hpp"

#include "util/process/proc.hpp"
#include "util/process/threads.hpp"
#include "util/relaxed.hpp"

#include <atomic>
#include <cerrno>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

namespace exeunt::watch {

namespace {

constexpr timespec pause_step = {0, 500'000};
constexpr int most_pause_steps = 200;

constinit std::atomic<int> wanted_thread = 0;
constinit std::atomic<int> paused_thread = 0;
constinit std::atomic<const void *> paused_context = nullptr;

void on_tick(int /*signal*/, siginfo_t *info, void *context) {
    const int self = gettid();
    int expected = self;
    if (info->si_code != SI_TIMER || !wanted_thread.compare_exchange_strong(expected, -self))
        return;
    const int programs_errno = errno;
    paused_context = context;
    paused_thread = self;
    // The C library's nanosleep is a cancellation point.
    for (int step = 0; step < most_pause_steps && wanted_thread == -self; step++)
        syscall(SYS_nanosleep, &pause_step, nullptr);
    paused_thread = 0;
    errno = programs_errno;
}

// The kernel's ABI: the complemented id, then "one thread" and "user time". A timer on this clock
// expires only in a tick that has found the thread in user code, so there is no call to interrupt.
clockid_t user_time_clock_of(int tid) {
    constexpr unsigned per_thread_user_time = 5;
    return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | per_thread_user_time);
}

// Both are ignored by default, so one that arrives late does nothing.
int unused_signal(int tid) {
    const std::uint64_t blocked = proc::number_after(
        proc::read_file("/proc/self/task/" + std::to_string(tid) + "/status"), "SigBlk:\t", 16);
    for (const int signal : {SIGURG, SIGWINCH}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler == SIG_DFL && (blocked >> (signal - 1) & 1) == 0) return signal;
    }
    return 0;
}

// A call that is to be restarted is back at its instruction, with its number and arguments. A sleep
// is never restarted: it is past the instruction, with EINTR as its result.
template <class Instruction>
long system_call_at(std::uintptr_t pc, Instruction trap, long number, long result) {
    if (proc::read_value<Instruction>(pc) == trap) return number;
    if (proc::read_value<Instruction>(pc - sizeof trap) == trap && result == -EINTR)
        return ThreadRegisters::interrupted_sleep;
    return ThreadRegisters::no_system_call;
}

} // namespace

// The unwinder steps back by one from a return address, and this instruction has yet to run.
ThreadRegisters interrupted_registers([[maybe_unused]] const void *context) {
#if defined(__x86_64__)
    constexpr std::uint16_t syscall_instruction = 0x050f;
    const auto saved = proc::read_value<mcontext_t>(reinterpret_cast<std::uintptr_t>(context) +
                                                    offsetof(ucontext_t, uc_mcontext));
    const auto value = [&](int index) { return static_cast<std::uintptr_t>(saved.gregs[index]); };
    return {{value(REG_RIP) + 1, value(REG_RSP), value(REG_RBP)},
            system_call_at(value(REG_RIP), syscall_instruction, saved.gregs[REG_RAX],
                           saved.gregs[REG_RAX]),
            value(REG_RDI)};
#elif defined(__aarch64__)
    constexpr std::uint32_t svc_instruction = 0xd4000001;
    const auto saved = proc::read_value<mcontext_t>(reinterpret_cast<std::uintptr_t>(context) +
                                                    offsetof(ucontext_t, uc_mcontext));
    return {{saved.pc + 1, saved.sp, saved.regs[29]},
            system_call_at(saved.pc, svc_instruction, static_cast<long>(saved.regs[8]),
                           static_cast<long>(saved.regs[0])),
            saved.regs[0]};
#else
    return {};
#endif
}

std::optional<ThreadRegisters> sleeping_registers(int tid) {
    const SystemCall call = system_call_of(tid).value_or(SystemCall{});
    if (call.program_counter == 0) return std::nullopt;
    if (call.number == SystemCall::none)
        return ThreadRegisters{{call.program_counter + 1, call.stack_pointer, 0}};
    return ThreadRegisters{
        {call.program_counter, call.stack_pointer, 0}, call.number, call.arguments[0]};
}

// The timer is made by system calls, since an older C library has it in librt.
ThreadPause::ThreadPause(int tid) : tid_(tid), signal_(unused_signal(tid)) {
    if (signal_ == 0) return;
    struct sigaction action {};
    action.sa_sigaction = on_tick;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    sigaction(signal_, &action, &earlier_);
    if (earlier_.sa_handler != SIG_DFL) return; // the program has just taken it

    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = signal_;
    event._sigev_un._tid = tid;
    int timer = 0;
    if (syscall(SYS_timer_create, user_time_clock_of(tid), &event, &timer) != 0) return;
    timer_ = timer;
    wanted_thread = tid;
    const itimerspec at_next_tick = {{0, 0}, {0, 1}};
    syscall(SYS_timer_settime, timer, 0, &at_next_tick, nullptr);
}

ThreadPause::~ThreadPause() {
    if (signal_ == 0) return;
    if (timer_) syscall(SYS_timer_delete, *timer_);
    wanted_thread = 0;
    // Or the next look would take the handler's sleep for the program's.
    for (int step = 0; step < most_pause_steps && paused_thread != 0; step++)
        nanosleep(&pause_step, nullptr);
    // A handler that the program has installed meanwhile stays.
    struct sigaction current {};
    sigaction(signal_, nullptr, &current);
    if (current.sa_sigaction == on_tick) sigaction(signal_, &earlier_, nullptr);
}

std::optional<ThreadRegisters> ThreadPause::registers() const {
    if (wanted_thread != -tid_ || paused_thread != tid_) return std::nullopt;
    return interrupted_registers(paused_context);
}

void provide_signal_stack() {
    constexpr std::size_t size = std::size_t{256} << 10;
    const auto guard = static_cast<std::size_t>(getpagesize());
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    void *memory = mmap(nullptr, guard + size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) return;
    mprotect(memory, guard, PROT_NONE);
    stack = {static_cast<char *>(memory) + guard, 0, size};
    sigaltstack(&stack, nullptr);
}

} // namespace exeunt::watch
