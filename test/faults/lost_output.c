// What Exeunt has to say cannot be saved or printed. The exit status is the same, and the
// stderr that the job began with still gets it.
//
// ranks: 2
// env: EXEUNT_WATCH_DELAY=0.01 EXEUNT_LEAKS=report
//
// run: folder
// env: EXEUNT_REPORT_DIR=plain-file/reports
// stderr: MPI_Type_contiguous
// stderr: cannot save reports
// run: folder_in_hang
// env: EXEUNT_REPORT_DIR=plain-file/reports
// args: hang
// status: 86
// stderr: deadlock
// stderr: cannot save reports
// run: closed
// stderr: MPI_Type_contiguous
// run: closed_in_hang
// args: hang
// status: 86
// stderr: deadlock
// run: unread
// stderr: MPI_Type_contiguous
// run: unread_in_hang
// args: hang
// status: 86
// stderr: deadlock
#include "fault_test.h"

static int begins(char **argv, const char *word) {
    return strncmp(argv[1], word, strlen(word)) == 0;
}

// A write to it raises SIGPIPE.
static void make_stderr_a_pipe_with_no_reader(void) {
    int ends[2];
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) == STDERR_FILENO);
    close(ends[0]);
    close(ends[1]);
}

int main(int argc, char **argv) {
    MPI_Datatype leaked;
    MPI_Init(NULL, NULL);
    MPI_Type_contiguous(2, MPI_INT, &leaked);
    if (begins(argv, "folder")) CHECK(fclose(fopen("plain-file", "w")) == 0);
    if (begins(argv, "closed")) close(STDERR_FILENO);
    if (begins(argv, "unread")) make_stderr_a_pipe_with_no_reader();
    return finish(argc, argv);
}
