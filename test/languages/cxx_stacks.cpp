// A report keeps the program's own frame above a deep library, and names an exception in flight.
//
// ranks: 2
// status: 86
//
// run: unwinding
// stderr: while mesh::BadCell unwinds the stack
// stderr: step at
// not-stderr: length_error
//
// run: caught
// not-stderr: unwinds
//
// run: thread
// stderr: work at
// not-stderr: __invoke_impl
// not-stderr: _M_run
#include "mpi_test.h"

#include <exception>
#include <stdexcept>
#include <thread>

namespace mesh {
struct BadCell {};
} // namespace mesh

static int rank;

template <int Depth>
static int release() {
    if constexpr (Depth == 0)
        return MPI_Recv(nullptr, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        return release<Depth - 1>();
}

struct Array {
    ~Array() { release<100>(); }
};

static void step(bool fails) {
    const Array cells;
    if (fails) throw mesh::BadCell();
} // site: unwinding caught

static void work() {
    release<0>(); // site: thread
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (is_run(argv, "thread")) std::thread(work).join();
    try {
        throw std::length_error("handled");
    } catch (const std::exception &) {
        try {
            step(is_run(argv, "unwinding"));
        } catch (const mesh::BadCell &) {
            CHECK(false);
        }
    }
}
