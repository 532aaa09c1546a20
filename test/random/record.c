/* What a rank tells the harness. Results go to stdout, which must be the same in every run.
 * Progress and measurements vary, so they go to the file rank-N.record, which harness/record.py
 * reads. */
#include "program.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank;
static int record = -1;
static char phase[32]; /* "program SEED" or "exit" */
static double phase_start;
static long resident_at_start;

static long status_kb(const char *field) {
    char text[4096] = "";
    const int file = open("/proc/self/status", O_RDONLY);
    CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0);
    close(file);
    const char *found = strstr(text, field);
    CHECK(found != NULL);
    return atol(found + strlen(field));
}

/* Sets VmHWM to the present resident size, so that each phase has its own peak. */
static void reset_peak_memory(void) {
    const int file = open("/proc/self/clear_refs", O_WRONLY);
    CHECK(file >= 0 && write(file, "5", 1) == 1);
    close(file);
}

static void begin_phase(void) {
    dprintf(record, "begin %s\n", phase);
    dprintf(record, "peak %ld\n", status_kb("VmHWM:"));
    reset_peak_memory();
    resident_at_start = status_kb("VmRSS:");
    phase_start = seconds_now();
}

static void end_phase(void) {
    const long peak = status_kb("VmHWM:");
    dprintf(record, "peak %ld\nend %.4f %ld\n", peak, seconds_now() - phase_start,
            peak - resident_at_start);
}

void open_record(void) {
    char name[32];
    rank = world_rank();
    snprintf(name, sizeof name, "rank-%d.record", rank);
    record = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    CHECK(record >= 0);
}

void begin_program(int seed) {
    snprintf(phase, sizeof phase, "program %d", seed);
    begin_phase();
}

void end_program(void) {
    printf("%s: rank %d: done\n", phase, rank);
    fflush(stdout);
    end_phase();
}

void begin_exit(void) {
    snprintf(phase, sizeof phase, "exit");
    begin_phase();
}

/* The line is not flushed, so it is lost if the process does not get through `exit`. */
void end_exit(void) {
    printf("%s: rank %d: finalized\n", phase, rank);
    end_phase();
}

void record_step(const char *kind) {
    dprintf(record, "step %s\n", kind);
}

/* For a long loop, which a loaded machine could slow until the job seemed to hang. */
void record_progress(int round) {
    enum { rounds_per_line = 32 };
    if (round % rounds_per_line == 0) dprintf(record, "round %d\n", round);
}

/* The time depends on the machine's load, so the harness leaves it out when it compares. */
void record_extension(double seconds) {
    dprintf(record, "extension %.4f\n", seconds);
}

void record_disturbance(const char *kind) {
    dprintf(record, "disturbance %s\n", kind);
}

/* Under RLIMIT_AS, what is mapped is lost to the program's own allocations. */
void record_address_space(void) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    if (limit.rlim_cur != RLIM_INFINITY) dprintf(record, "mapped %ld\n", status_kb("VmSize:"));
}

void observe(const char *what, int value) {
    printf("%s: rank %d: %s %d\n", phase, rank, what, value);
    fflush(stdout);
}
