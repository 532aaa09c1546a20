// Calls that break the thread level, and two collectives on one communicator at once.
//
// ranks: 2
// flags: -pthread
// env: EXEUNT_CHECK=on
// run: funneled
// status: 88
// stderr: is not on the main thread, and the thread level is MPI_THREAD_FUNNELED
// run: funneled_legal
// run: serialized
// status: 88
// stderr: while another thread was in MPI, and the thread level is MPI_THREAD_SERIALIZED
// run: serialized_legal
// run: multiple
// status: 88
// stderr: two threads are in collectives on MPI_COMM_WORLD at once
// run: multiple_legal
#include "mpi_test.h"

#include <pthread.h>

#include <mutex>
#include <string_view>
#include <thread>

namespace {

void funneled(bool wrong) {
    std::thread([&] {
        int value = 0;
        MPI_Is_thread_main(&value);
        MPI_Query_thread(&value);
        if (wrong) MPI_Comm_rank(MPI_COMM_WORLD, &value); // site: funneled
    }).join();
}

// In the faulty runs rank 1 never joins in, so the first thread is still there when the second
// comes.
void serialized(bool wrong) {
    std::mutex turn;
    const auto work = [&] {
        std::unique_lock lock(turn, std::defer_lock);
        if (!wrong) lock.lock();
        MPI_Barrier(MPI_COMM_WORLD); // site: serialized
    };
    std::thread other(work);
    work();
    other.join();
}

// The second thread's stack is too small to read debug information on.
void multiple(bool wrong) {
    static MPI_Comm own;
    const auto reduce = [](void *comm) -> void * {
        int sum = 1;
        MPI_Comm on = *static_cast<MPI_Comm *>(comm);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, on); // site: multiple
        CHECK(sum == 2);
        return nullptr;
    };
    MPI_Comm world = MPI_COMM_WORLD;
    own = world;
    if (!wrong) MPI_Comm_dup(world, &own);
    pthread_t other{};
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    CHECK(pthread_create(&other, &small, reduce, &own) == 0);
    if (!wrong) pthread_join(other, nullptr);
    std::thread third([&] { reduce(wrong ? &world : &own); });
    if (!wrong) reduce(&world);
    third.join();
    if (!wrong) MPI_Comm_free(&own);
}

} // namespace

int main(int /*argc*/, char **argv) {
    const std::string_view run = argv[1];
    const bool wrong = run.find("legal") == std::string_view::npos;
    const int level = run[0] == 'f'   ? MPI_THREAD_FUNNELED
                      : run[0] == 's' ? MPI_THREAD_SERIALIZED
                                      : MPI_THREAD_MULTIPLE;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, level, &provided);
    CHECK(provided == level);
    if (wrong && world_rank() == 1) std::this_thread::sleep_for(std::chrono::seconds(20));
    (run[0] == 'f' ? funneled : run[0] == 's' ? serialized : multiple)(wrong);
    MPI_Finalize();
    return passed();
}
