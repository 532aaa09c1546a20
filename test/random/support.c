/* What the steps share: sleeps, data, requests, teams and threads. */
#include "program.h"

#include <errno.h>
#include <time.h>

/* The watch's delay is 10 ms, and a proof takes it two or three times that. */
enum { shortest_nap_us = 12000, longest_nap_us = 70000, chances_per_nap = 80 };

/* A long delay gives the watch time for a false proof even while other jobs share the cores. */
enum { shortest_long_delay_us = 100000, longest_long_delay_us = 250000 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void sleep_for(double seconds) {
    const double end = seconds_now() + seconds;
    const struct timespec until = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    enter_own_code();
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) continue;
    leave_own_code();
}

void spin_for(double seconds) {
    const double end = seconds_now() + seconds;
    while (seconds_now() < end) continue;
}

double draw_long_delay(Step *step) {
    return 1e-6 * (shortest_long_delay_us +
                   draw_alone(step, longest_long_delay_us - shortest_long_delay_us));
}

void nap(Step *step) {
    sleep_for(1e-6 * (shortest_nap_us + draw_alone(step, longest_nap_us - shortest_nap_us)));
}

void long_nap(Step *step) {
    sleep_for(draw_long_delay(step));
}

void maybe_nap(Step *step) {
    if (draw_alone(step, chances_per_nap) == 0) nap(step);
}

int draw_length(Step *step) {
    static const int lengths[] = {0, 1, 1, 7, 300, 5000, large_count};
    return lengths[draw(step, COUNT_OF(lengths))];
}

int value_of(const Step *step, int rank) {
    return step->tag * most_ranks + rank;
}

int *filled(int length, int value) {
    enter_own_code();
    int *data = malloc((length + 1) * sizeof *data);
    CHECK(data != NULL);
    for (int index = 0; index < length; index++) data[index] = value;
    leave_own_code();
    return data;
}

void check_and_free(int *data, int length, int value) {
    enter_own_code();
    for (int index = 0; index < length; index++) CHECK(data[index] == value);
    free(data);
    leave_own_code();
}

void complete(Step *step, int count, MPI_Request *requests) {
    MPI_Status statuses[most_pending];
    int indices[most_pending];
    int result = 0;
    switch (draw_alone(step, 5)) {
    case 0:
        MPI_Waitall(count, requests, statuses);
        break;
    case 1:
        while (count > 0) MPI_Wait(&requests[--count], statuses);
        break;
    case 2:
        while (result != MPI_UNDEFINED) MPI_Waitany(count, requests, &result, statuses);
        break;
    case 3:
        while (result != MPI_UNDEFINED) MPI_Waitsome(count, requests, &result, indices, statuses);
        break;
    default:
        while (!result) MPI_Testall(count, requests, &result, statuses);
    }
}

MPI_Request *leave_pending(Step *step, int *data, int length, int expected) {
    Pending *pending = step->pending;
    const int index = pending->count++;
    CHECK(index < most_pending);
    pending->data[index] = data;
    pending->length[index] = length;
    pending->expected[index] = expected;
    return &pending->requests[index];
}

void finish_pending(Step *step) {
    Pending *pending = step->pending;
    if (pending->count > 0) complete(step, pending->count, pending->requests);
    for (int index = 0; index < pending->count; index++)
        check_and_free(pending->data[index], pending->length[index], pending->expected[index]);
    pending->count = 0;
}

Team team_of(MPI_Comm comm) {
    Team team = {.comm = comm, .window = MPI_WIN_NULL};
    const int own = world_rank();
    MPI_Comm_rank(comm, &team.rank);
    MPI_Comm_size(comm, &team.size);
    MPI_Allgather(&own, 1, MPI_INT, team.members, 1, MPI_INT, comm);
    return team;
}

void free_team(Team *team) {
    if (team->window != MPI_WIN_NULL) MPI_Win_free(&team->window);
    if (!team->allocated) free(team->cells);
    MPI_Comm_free(&team->comm);
}

/* The stack has a fixed size, because the default may be too small for large thread-local data. */
pthread_t start_thread(void *(*function)(void *), void *argument) {
    enum { stack_bytes = 8 << 20 };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    CHECK(pthread_create(&thread, &attributes, function, argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

/* An empty message, which only orders two ranks. */
void send_token(const Step *step, MPI_Comm comm, int to) {
    MPI_Send(NULL, 0, MPI_INT, to, step->tag, comm);
}

void receive_token(const Step *step, MPI_Comm comm, int from) {
    MPI_Recv(NULL, 0, MPI_INT, from, step->tag, comm, MPI_STATUS_IGNORE);
}
