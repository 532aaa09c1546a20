// Times single operations on 2 ranks. Each rank reads their names from the file turns.RANK, a line
// each, and rank 0 answers "name nanoseconds". Between turns the job sleeps, so several jobs can
// take turns within milliseconds, and all meet the same state of the machine.
#include <mpi.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { batches = 4, many_keys = 1024, in_flight = 32, grid = 128, tested = 1024, awaited = 10000 };

static int rank;
static int keys[many_keys];
static MPI_Comm few_set, many_set;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void finalized(int count) {
    int flag = 0;
    for (int i = 0; i < count; i++) MPI_Finalized(&flag);
}

static void get_from(MPI_Comm comm, int set, int count) {
    void *value = NULL;
    int found = 0;
    for (int i = 0; i < count; i++) MPI_Comm_get_attr(comm, keys[i & (set - 1)], &value, &found);
    if (!found) MPI_Abort(MPI_COMM_WORLD, 1);
}

static void get_few(int count) {
    get_from(few_set, 4, count);
}

static void get_many(int count) {
    get_from(many_set, many_keys, count);
}

static void set_few(int count) {
    for (int i = 0; i < count; i++) MPI_Comm_set_attr(few_set, keys[i & 3], &rank);
}

static void dup_many(int count) {
    for (int i = 0; i < count; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(many_set, &copy);
        MPI_Comm_free(&copy);
    }
}

static void datatype(int count) {
    for (int i = 0; i < count; i++) {
        MPI_Datatype type;
        MPI_Type_vector(4, 1, 2, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Type_free(&type);
    }
}

static void window(int count) {
    for (int i = 0; i < count; i++) {
        MPI_Win win;
        void *base = NULL;
        MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
        MPI_Win_free(&win);
    }
}

static inline void ping_pong(MPI_Datatype type, int source, int tag) {
    int word = 0;
    if (rank == 0) MPI_Send(&word, 1, type, 1, tag, MPI_COMM_WORLD);
    MPI_Recv(&word, 1, type, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&word, 1, type, 0, tag, MPI_COMM_WORLD);
}

static void round_trip(int count) {
    for (int i = 0; i < count; i++) ping_pong(MPI_INT, 1 - rank, 0);
}

static void round_trip_any(int count) {
    for (int i = 0; i < count; i++) ping_pong(MPI_INT, MPI_ANY_SOURCE, 0);
}

static void new_tags(int count) {
    static int tag;
    for (int i = 0; i < count; i++) ping_pong(MPI_INT, 1 - rank, tag++ % 32768);
}

static void round_trip_types(int count) {
    for (int i = 0; i < count; i++) {
        MPI_Datatype type;
        MPI_Type_contiguous(1, MPI_INT, &type);
        MPI_Type_commit(&type);
        ping_pong(type, 1 - rank, 0);
        MPI_Type_free(&type);
    }
}

// Receives from the rank itself, which stay open until `send_to_self`.
static MPI_Request open_requests[awaited];

static void post_receives(int count) {
    static int words[awaited];
    for (int k = 0; k < count; k++)
        MPI_Irecv(&words[k], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &open_requests[k]);
}

static void send_to_self(int count) {
    for (int k = 0; k < count; k++) MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
}

static void complete_receives(int count) {
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE;
    send_to_self(count);
    MPI_Waitall(count, open_requests, ignore);
}

static void failed_test(int count) {
    int done = 0;
    for (int i = 0; i < count; i++) MPI_Test(open_requests, &done, MPI_STATUS_IGNORE);
}

static void failed_testany(int count) {
    int index = 0, done = 0;
    for (int i = 0; i < count; i++)
        MPI_Testany(tested, open_requests, &index, &done, MPI_STATUS_IGNORE);
}

// One MPI_Waitany for each of `count` requests.
static void waitany_loop(int count) {
    int index = 0;
    post_receives(count);
    send_to_self(count);
    for (int i = 0; i < count; i++) MPI_Waitany(count, open_requests, &index, MPI_STATUS_IGNORE);
}

static void allreduce(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

// Each rank makes 64 requests: half are receives, and half sends.
static void burst(int count) {
    int words[in_flight];
    MPI_Request requests[2 * in_flight];
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE; // hides from GCC that it is no array
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < in_flight; k++)
            MPI_Irecv(&words[k], 1, MPI_INT, 1 - rank, k, MPI_COMM_WORLD, &requests[k]);
        for (int k = 0; k < in_flight; k++)
            MPI_Isend(&rank, 1, MPI_INT, 1 - rank, k, MPI_COMM_WORLD, &requests[in_flight + k]);
        MPI_Waitall(2 * in_flight, requests, ignore);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

// One step of a Jacobi solver: exchange halos, relax, and reduce the change.
static void halo_solver(int count) {
    static double fields[2][grid + 2][grid];
    MPI_Status *volatile ignore = MPI_STATUSES_IGNORE;
    for (int step = 0; step < count; step++) {
        double(*old)[grid] = fields[step % 2];
        double(*next)[grid] = fields[1 - step % 2];
        MPI_Request requests[4];
        MPI_Irecv(old[0], grid, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(old[grid + 1], grid, MPI_DOUBLE, 1 - rank, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(old[grid], grid, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(old[1], grid, MPI_DOUBLE, 1 - rank, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, ignore);
        double change = 0;
        for (int y = 1; y <= grid; y++) {
            for (int x = 1; x < grid - 1; x++) {
                next[y][x] =
                    (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1] + 1) / 4;
                change += (next[y][x] - old[y][x]) * (next[y][x] - old[y][x]);
            }
        }
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

static volatile int stop_reading;

static void *read_until_stopped(void *unused) {
    while (!stop_reading) get_few(1000);
    return unused;
}

// On one rank, which has both cores. The mean, since the best batch could be one with no overlap.
static void measure_threads(void) {
    enum { reads = 2000000 };
    for (int others = 0; others <= 1; others++) {
        pthread_t reader;
        if (others) pthread_create(&reader, NULL, read_until_stopped, NULL);
        get_few(reads / 10);
        const double start = now();
        get_few(reads);
        printf("get_%d_threads %.3f\n", others + 1, (now() - start) / reads);
        stop_reading = others;
        if (others) pthread_join(reader, NULL);
    }
}

// The other rank waits through each step, which is long enough for the watch to take snapshots.
static void measure_imbalance(void) {
    enum { steps = 4, work = 400000000 };
    const double start = now();
    for (int step = 0; step < steps; step++) {
        volatile unsigned long sum = 0;
        for (int i = 0; rank == 0 && i < work; i += 2) sum = sum * 3 + 1;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0) printf("imbalance %.0f\n", now() - start);
}

// A batch takes about a tenth of a millisecond.
static const struct Operation {
    const char *name;
    void (*run)(int count);
    int count;
    int open; // requests, during the turn
} operations[] = {
    {"finalized", finalized, 20000, 0},
    {"get_few", get_few, 10000, 0},
    {"get_many", get_many, 1024, 0},
    {"set_few", set_few, 10000, 0},
    {"dup_many", dup_many, 5, 0},
    {"datatype", datatype, 400, 0},
    {"window", window, 3, 0},
    {"round_trip", round_trip, 300, 0},
    {"round_trip_any", round_trip_any, 300, 0},
    {"round_trip_tags", new_tags, 300, 0},
    {"round_trip_types", round_trip_types, 200, 0},
    {"allreduce", allreduce, 300, 0},
    {"burst", burst, 30, 0},
    {"failed_test", failed_test, 3000, 1},
    {"failed_testany", failed_testany, 30, tested},
    {"waitany", waitany_loop, awaited, 0},
    {"halo_solver", halo_solver, 8, 0},
};

static double best_batch(const struct Operation *operation) {
    double best = 1e18;
    post_receives(operation->open);
    // The loop over all requests takes many milliseconds, and needs no second batch.
    for (int batch = 0; batch < (operation->run == waitany_loop ? 1 : batches); batch++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = now();
        operation->run(operation->count);
        const double each = (now() - start) / operation->count;
        if (each < best) best = each;
    }
    complete_receives(operation->open);
    MPI_Barrier(MPI_COMM_WORLD); // so that no rank is still at work in the next job's turn
    return best;
}

static void take_turns(void) {
    char name[32];
    FILE *turns = fopen(rank == 0 ? "turns.0" : "turns.1", "r");
    if (turns == NULL) MPI_Abort(MPI_COMM_WORLD, 2);
    while (fgets(name, sizeof name, turns) != NULL) {
        name[strcspn(name, "\n")] = 0;
        for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
            if (strcmp(name, operations[i].name) != 0) continue;
            const double best = best_batch(&operations[i]);
            if (rank == 0) printf("%s %.3f\n", name, best);
            fflush(stdout);
        }
    }
    fclose(turns);
}

// The argument may be "multiple" for turns at that thread level, "threads", "imbalance", or
// "nothing" for an empty program.
int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    const int threads = strcmp(mode, "threads") == 0;
    int level = 0;
    const int multiple = threads || strcmp(mode, "multiple") == 0;
    MPI_Init_thread(&argc, &argv, multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    if (strcmp(mode, "nothing") == 0) return MPI_Finalize();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &few_set);
    MPI_Comm_dup(MPI_COMM_WORLD, &many_set);
    for (int i = 0; i < many_keys; i++) {
        MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keys[i], NULL);
        MPI_Comm_set_attr(many_set, keys[i], &rank);
        if (i < 4) MPI_Comm_set_attr(few_set, keys[i], &rank);
    }
    if (threads)
        measure_threads();
    else if (strcmp(mode, "imbalance") == 0)
        measure_imbalance();
    else
        take_turns();
    return MPI_Finalize();
}
