// A rank that waits in finalize, or in a free that could be deferred, serves its peers as fast as
// one in a barrier. Only the fastest batch of each phase counts, since load slows the others.
// A bare engine serves a leftover window slowly in finalize, or not at all.
//
// ranks: 2
// needs: !sanitizer
// env: HYDRA_BINDING=core
// run: buffered_sends_in_finalize
// needs: openmpi4
// run: window_in_finalize
// run: window_in_free
// env: EXEUNT_ON_DEADLOCK=defer
#include "harmless_test.h"

enum { server, client };
enum { data_tag = 1 };
enum { margin = 5, batch = 100, batches = 40, message_size = 8192 };

static char message[message_size];

static void let_server_settle(void) {
    usleep(200 * 1000);
}

static double least(double one, double other) {
    return one < other ? one : other;
}

static void compare(double in_barrier, double in_last_call) {
    printf("fastest batch: %.0f us in a barrier, then %.0f us\n", in_barrier * 1e6,
           in_last_call * 1e6);
    CHECK(in_last_call <= margin * in_barrier);
}

static void send_buffered(void) {
    for (int count = 0; count < batches * batch; count++)
        MPI_Bsend(message, message_size, MPI_CHAR, client, data_tag, MPI_COMM_WORLD);
    send_to(client);
}

// The first batches do not count, as they may have arrived already.
static double fastest_receives(void) {
    double fastest = 1e9;
    receive_from(server);
    let_server_settle();
    for (int index = 0; index < batches; index++) {
        const double start = now();
        for (int count = 0; count < batch; count++)
            MPI_Recv(message, message_size, MPI_CHAR, server, data_tag, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        if (index >= batches / 4) fastest = least(fastest, now() - start);
    }
    return fastest;
}

static void drain_buffer(void) {
    static char buffer[2 * batches * batch * (message_size + MPI_BSEND_OVERHEAD)];
    if (world_rank() == server) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        send_buffered();
        MPI_Barrier(MPI_COMM_WORLD);
        send_buffered();
    } else {
        const double in_barrier = fastest_receives();
        MPI_Barrier(MPI_COMM_WORLD);
        compare(in_barrier, fastest_receives());
    }
}

// Tries for `seconds`, or until a batch is `fast_enough`.
static double fastest_updates(MPI_Win window, double seconds, double fast_enough) {
    const int one = 1;
    int old = 0;
    double fastest = 1e9;
    let_server_settle();
    MPI_Win_lock(MPI_LOCK_SHARED, server, 0, window);
    for (const double end = now() + seconds; now() < end && fastest > fast_enough;) {
        const double start = now();
        for (int count = 0; count < batch; count++) {
            MPI_Fetch_and_op(&one, &old, MPI_INT, server, 0, MPI_SUM, window);
            MPI_Win_flush(server, window);
        }
        fastest = least(fastest, now() - start);
    }
    MPI_Win_unlock(server, window);
    return fastest;
}

// The window is over the program's own memory, so the server has to do each update.
static void update_window(int frees) {
    static _Alignas(64) int counter;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    const double in_barrier = world_rank() == client ? fastest_updates(window, 0.3, 0) : 0;
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank() == client)
        compare(in_barrier, fastest_updates(window, 8, margin * in_barrier));
    if (frees) MPI_Win_free(&window);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (is_run(argv, "buffered_sends_in_finalize"))
        drain_buffer();
    else
        update_window(is_run(argv, "window_in_free"));
    MPI_Finalize();
    return passed();
}
