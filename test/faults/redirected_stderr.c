// A report also reaches the stderr that the job began with, and the descriptor that is kept for
// that holds nothing else open.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.01
//
// run: after_init
// args: hang
// status: 86
// stderr: deadlock
// run: before_init
// args: hang
// status: 86
// stderr: deadlock
// run: both_streams
// env: EXEUNT_LEAKS=report
// stderr: MPI_Type_contiguous
// run: own_pipe
// run: children
// run: number_reused
// env: EXEUNT_LEAKS=report
#include "fault_test.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { most_descriptors = 256 };

static struct stat first;

// The highest, or -1.
static int descriptor_of_first_stderr(void) {
    struct stat file;
    for (int number = most_descriptors; number > STDERR_FILENO; number--)
        if (fstat(number, &file) == 0 && file.st_dev == first.st_dev &&
            file.st_ino == first.st_ino && fcntl(number, F_GETFD) == FD_CLOEXEC)
            return number;
    return -1;
}

static void check_child_has_no_copy(void) {
    int status = 1;
    CHECK(descriptor_of_first_stderr() >= 0);
    const pid_t child = fork();
    if (child == 0) _exit(descriptor_of_first_stderr() >= 0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv) {
    const int scratch = fileno(tmpfile());
    int ends[2];
    char byte = 0;
    MPI_Datatype leaked;
    CHECK(fstat(STDERR_FILENO, &first) == 0 && pipe(ends) == 0);
    // As pytest does.
    if (is_run(argv, "before_init")) CHECK(dup(STDERR_FILENO) >= 0 && dup2(scratch, 2) == 2);
    if (is_run(argv, "own_pipe")) CHECK(dup2(ends[1], 2) == 2 && close(ends[1]) == 0);
    MPI_Init(NULL, NULL);
    MPI_Type_contiguous(2, MPI_INT, &leaked);
    CHECK(dup2(scratch, STDERR_FILENO) == STDERR_FILENO);

    if (is_run(argv, "own_pipe")) CHECK(read(ends[0], &byte, 1) == 0);
    if (is_run(argv, "children")) check_child_has_no_copy();
    const int data = fileno(tmpfile());
    if (is_run(argv, "number_reused")) CHECK(dup2(data, descriptor_of_first_stderr()) >= 0);
    const int rank = world_rank();
    const int status = finish(argc, argv);
    CHECK(lseek(data, 0, SEEK_END) == 0);
    if (is_run(argv, "both_streams") && rank == 0) CHECK(lseek(scratch, 0, SEEK_END) > 0);
    return status;
}
