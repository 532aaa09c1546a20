// A rank that raises SIGABRT soon after it was handed an error explains that error. A program that
// survives the signal hears nothing.
//
// ranks: 2
//
// run: exception
// status: failure
// stderr: the program has raised SIGABRT
// stderr: the receive buffer of 16 bytes
// run: in-handler
// status: failure
// stderr: the receive buffer of 16 bytes
// run: much-later
// status: failure
// not-stderr: last MPI error
// run: heap-is-locked
// needs: !sanitizer
// status: failure
// stderr: double free or corruption
// timeout: 60
// run: caught-from-the-start
// run: caught-and-passed-on
// needs: mpich
// run: child
#include "mpi_test.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

namespace {

sigjmp_buf before_abort;
struct sigaction found;
bool passes_on = false;

void survive(int signal, siginfo_t *info, void *context) {
    if (passes_on && found.sa_handler != SIG_DFL) found.sa_sigaction(signal, info, context);
    siglongjmp(before_abort, 1);
}

void catch_sigabrt() {
    struct sigaction action {};
    action.sa_sigaction = survive;
    action.sa_flags = SA_SIGINFO;
    CHECK(sigaction(SIGABRT, &action, &found) == 0);
}

void give_up(MPI_Comm * /*comm*/, int * /*code*/, ...) { // NOLINT(cert-dcl50-cpp): MPI's signature
    abort();
}

int exchange() {
    std::array<int, 10> words{};
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Status status;
    if (world_rank() == 1) return MPI_Send(&words, 10, MPI_INT, 0, 0, world); // site: exception
    return MPI_Recv(&words, 4, MPI_INT, 1, 0, world, &status); // site: exception in-handler
}

// The report needs more memory than the thread's cache has, and `free` still holds the lock.
void free_twice() {
    constexpr std::size_t size = 60000;
    const std::array<void *volatile, 3> blocks = {malloc(size), malloc(size), malloc(size)};
    free(blocks[1]);
    free(blocks[1]); // NOLINT(clang-analyzer-unix.Malloc)
}

void abort_in_child() {
    const pid_t child = fork();
    if (child == 0) abort();
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGABRT);
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): that is the test
    MPI_Init(&argc, &argv);
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    if (is_run(argv, "in-handler")) MPI_Comm_create_errhandler(give_up, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (is_run(argv, "caught-from-the-start")) catch_sigabrt();

    const bool failed = exchange() != MPI_SUCCESS;
    for (int step = 0; step < 20 && is_run(argv, "much-later"); step++) MPI_Barrier(MPI_COMM_WORLD);
    passes_on = is_run(argv, "caught-and-passed-on") != 0;
    if (passes_on) catch_sigabrt();
    if (failed && is_run(argv, "exception")) throw std::runtime_error("no halo"); // site: exception
    if (failed && is_run(argv, "heap-is-locked")) free_twice();
    if (is_run(argv, "child")) {
        abort_in_child();
    } else if (failed) {
        if (sigsetjmp(before_abort, 1) == 0) abort();
    }
    MPI_Finalize();
    return passed();
}
