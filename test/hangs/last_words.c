// SIGTERM comes while rank 0 waits for rank 1. A job that it kills says where its ranks are, and
// one that takes the signal itself does as on the bare engine.
//
// ranks: 2
// flags: -pthread
// env: EXEUNT_WATCH_DELAY=0.05
//
// run: computes
// nodes: 1 2
// status: failure
// stderr: terminated: SIGTERM came when the job had stood still
// stderr: rank 1 computes in refine
// run: reads
// status: failure
// stderr: rank 1 waits for I/O on
// run: one_rank
// status: failure
// stderr: rank 1 sleeps in
// run: quiet
// env: EXEUNT_ON_SIGTERM=quiet
// run: moves_again
// run: forked_child
// run: handler_before
// run: handler_after
// run: chained
// run: chained_once
// run: puts_back
// status: failure
// run: ignored
// run: sigwait
// run: signalfd
#include "hang_test.h"

#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

static int pids[2];
static volatile long cells = 1;
static volatile sig_atomic_t told;
static struct sigaction earlier;

static int catches_sigterm(int pid) {
    char text[256];
    unsigned long long caught = 0;
    snprintf(text, sizeof text, "/proc/%d/status", pid);
    FILE *status = fopen(text, "r");
    while (fgets(text, sizeof text, status) != NULL)
        if (strncmp(text, "SigCgt:", 7) == 0) caught = strtoull(text + 7, NULL, 16);
    fclose(status);
    return (caught >> (SIGTERM - 1) & 1) != 0;
}

static void await_exeunts_handler(int rank) {
    while (!catches_sigterm(pids[rank])) usleep(10 * 1000);
}

// As a batch system does.
static void *terminate_ranks(void *both) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    await_exeunts_handler(0);
    await_exeunts_handler(1);
    kill(pids[0], SIGTERM);
    if (both != NULL) kill(pids[1], SIGTERM);
    return NULL;
}

static void refine(void) {
    while (cells > 0) cells = cells % 1000 + 1; // site: computes
}

static void get_killed(char **argv) {
    pthread_t thread;
    int ends[2];
    CHECK(pipe(ends) == 0);
    pthread_create(&thread, NULL, terminate_ranks, is_run(argv, "one_rank") ? NULL : pids);
    if (is_run(argv, "computes")) refine();
    if (is_run(argv, "reads")) CHECK(read(ends[0], ends, 1) == 1); // site: reads
    pause();                                                       // site: one_rank
    CHECK(!"the signal has not ended the process");
}

static void on_sigterm(int number, siginfo_t *info, void *context) {
    told++;
    if (earlier.sa_handler != SIG_DFL) earlier.sa_sigaction(number, info, context);
}

static void install_handler(unsigned flags, struct sigaction *found) {
    const struct sigaction action = {.sa_sigaction = on_sigterm, .sa_flags = SA_SIGINFO | flags};
    sigaction(SIGTERM, &action, found);
}

static void kill_a_child(void) {
    int status = 0;
    const pid_t child = fork();
    if (child == 0) raise(SIGTERM);
    if (child == 0) _exit(0);
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK(WTERMSIG(status) == SIGTERM);
}

// Rank 1 has had its own way with SIGTERM since before MPI_Init.
static void take_signal(char **argv, const sigset_t *sigterm) {
    struct signalfd_siginfo info;
    int number = 0;
    await_exeunts_handler(0);
    usleep(100 * 1000);
    CHECK(catches_sigterm(getpid()) == is_run(argv, "handler_before"));
    kill(getpid(), SIGTERM);
    if (is_run(argv, "sigwait")) CHECK(sigwait(sigterm, &number) == 0);
    if (is_run(argv, "signalfd")) CHECK(read(signalfd(-1, sigterm, 0), &info, sizeof info) > 0);
    while (is_run(argv, "handler_before") && told == 0) usleep(1000);
}

// Rank 1 finds Exeunt's handler in place.
static void replace_handler(char **argv) {
    struct sigaction found;
    await_exeunts_handler(1);
    install_handler(is_run(argv, "chained_once") ? SA_RESETHAND : 0, &found);
    CHECK(found.sa_handler != SIG_DFL);
    if (strncmp(argv[1], "chained", 7) == 0) earlier = found;
    if (is_run(argv, "puts_back")) sigaction(SIGTERM, &found, NULL);
    raise(SIGTERM);
    CHECK(told == 1);
}

int main(int argc, char **argv) {
    const char *rank = getenv(getenv("PMI_RANK") != NULL ? "PMI_RANK" : "PMIX_RANK");
    const int prepares = strstr("handler_before ignored sigwait signalfd", argv[1]) != NULL;
    sigset_t sigterm;
    sigemptyset(&sigterm);
    sigaddset(&sigterm, SIGTERM);
    if (prepares && strcmp(rank, "1") == 0) {
        if (is_run(argv, "handler_before")) install_handler(0, NULL);
        if (is_run(argv, "ignored")) signal(SIGTERM, SIG_IGN);
        if (strncmp(argv[1], "sig", 3) == 0) sigprocmask(SIG_BLOCK, &sigterm, NULL);
    }
    MPI_Init(&argc, &argv);
    const int pid = getpid();
    MPI_Allgather(&pid, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);

    if (world_rank() == 1) {
        if (prepares) {
            take_signal(argv, &sigterm);
        } else if (strstr("computes reads one_rank", argv[1]) != NULL) {
            get_killed(argv);
        } else if (is_run(argv, "quiet")) {
            sleep(1);
            CHECK(!catches_sigterm(pids[0]) && !catches_sigterm(pids[1]));
        } else if (strstr("moves_again forked_child", argv[1]) != NULL) {
            await_exeunts_handler(1);
            if (is_run(argv, "forked_child")) kill_a_child();
        } else {
            replace_handler(argv);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD); // site: computes reads one_rank

    // Exeunt takes its own handler away, and leaves the program's.
    while (catches_sigterm(pids[0])) usleep(10 * 1000);
    while (is_run(argv, "moves_again") && catches_sigterm(pids[1])) usleep(10 * 1000);
    if (is_run(argv, "handler_after")) CHECK(catches_sigterm(pids[1]));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return passed();
}
