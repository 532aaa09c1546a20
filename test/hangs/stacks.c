// `exeunt status` shows where a rank is that is outside MPI, and what it does there. Rank 0 asks,
// while rank 1 is at its place. The program is not optimized, so its frames need frame pointers.
//
// ranks: 2
// flags: -O0 -pthread
//
// run: computes
// stderr: rank 1 computes in spin
// run: clock
// stderr: rank 1 computes
// run: sleeps
// stderr: rank 1 sleeps in
// run: reads
// stderr: rank 1 waits for I/O on
// run: joins
// stderr: rank 1 waits for a lock or a thread
// stderr: another thread computes in spin
// run: coroutine
// stderr: rank 1 computes in spin
// run: blocks_signals
// stderr: its stack could not be read
#define _GNU_SOURCE
#include "mpi_test.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

// In a file that both ranks map.
static volatile struct {
    int arrived;
    int released;
} * shared;

static void spin(void) {
    // clang-format off
    for (shared->arrived = 1; !shared->released;) continue; // site: computes joins coroutine
    // clang-format on
}

static void *spin_in_thread(void *unused) {
    spin();
    return unused;
}

static void watch_the_clock(void) {
    struct timespec now;
    // clang-format off
    for (shared->arrived = 1; !shared->released;) timespec_get(&now, TIME_UTC); // site: clock
    // clang-format on
}

// Its variables cover the frames that earlier calls have left on the stack.
static void doze(int size) {
    volatile char scratch[size];
    scratch[0] = 0;
    // clang-format off
    for (shared->arrived = 1; !shared->released;) CHECK(usleep(500000) == scratch[0]); // site: sleeps
    // clang-format on
}

static void leave_frames(int depth) {
    if (depth > 0) leave_frames(depth - 1);
}

static void read_fifo(void) {
    char byte = 0;
    const int fifo = open("fifo", O_RDWR);
    shared->arrived = 1;
    CHECK(read(fifo, &byte, 1) == 1); // site: reads
}

// There is no room for a signal frame between this stack and the page below it.
static void spin_on_small_stack(void) {
    const long page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory, page, PROT_NONE) == 0);
    ucontext_t outer;
    ucontext_t inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = 256};
    inner.uc_link = &outer;
    makecontext(&inner, spin, 0);
    swapcontext(&outer, &inner);
}

static void stay_outside_mpi(int argc, char **argv) {
    leave_frames(20);
    if (is_run(argv, "computes")) spin();         // site: computes
    if (is_run(argv, "clock")) watch_the_clock(); // site: clock
    if (is_run(argv, "sleeps")) doze(100 * argc); // site: sleeps
    if (is_run(argv, "reads")) read_fifo();       // site: reads
    if (is_run(argv, "coroutine")) spin_on_small_stack();
    if (is_run(argv, "joins")) {
        pthread_t thread;
        pthread_create(&thread, NULL, spin_in_thread, NULL);
        pthread_join(thread, NULL); // site: joins
    }
    if (is_run(argv, "blocks_signals")) {
        sigset_t signals;
        sigfillset(&signals);
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
        spin();
        sigpending(&signals);
        CHECK(sigisemptyset(&signals));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int file = open("shared", O_RDWR | O_CREAT, 0600);
    CHECK(ftruncate(file, sizeof *shared) == 0);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    mkfifo("fifo", 0600);
    MPI_Barrier(MPI_COMM_WORLD);

    if (world_rank() == 0) {
        char command[64];
        while (!shared->arrived) usleep(10000);
        snprintf(command, sizeof command, "exeunt status %d >&2", getpid());
        CHECK(system(command) == 0);
        shared->released = 1;
        CHECK(write(open("fifo", O_RDWR), "x", 1) == 1);
    } else {
        stay_outside_mpi(argc, argv); // site: computes clock sleeps reads
        struct sigaction action;
        sigaction(SIGURG, NULL, &action);
        CHECK(action.sa_handler == SIG_DFL);
    }
    MPI_Finalize();
    return passed();
}
