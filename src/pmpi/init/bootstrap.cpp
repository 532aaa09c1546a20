#include "pmpi/init/bootstrap.hpp"

#include "deferred_free/deferred_free.hpp"
#include "lifecycle/watching.hpp"
#include "pmpi/errors/errors.hpp"
#include "watch/capture/threads/engine_threads.hpp"

#include <optional>

namespace exeunt::pmpi {
namespace {

// Each step of the watch's start ends in a minimum, which is INT_MAX if no rank has failed.
constinit Relaxed<bool> all_succeeded{false};

class EngineBootstrap : public watch::Bootstrap {
public:
    explicit EngineBootstrap(MPI_Comm job) : job_(job) {}
    ~EngineBootstrap() override {
        if (node_ != MPI_COMM_NULL) api.Comm_free(&node_);
        if (leaders_ != MPI_COMM_NULL) api.Comm_free(&leaders_);
    }
    EngineBootstrap(const EngineBootstrap &) = delete;
    EngineBootstrap &operator=(const EngineBootstrap &) = delete;

    // Collective the first time, so a job without the watch never pays for it.
    [[nodiscard]] Layout layout() const override {
        if (!layout_) layout_ = find_layout();
        return *layout_;
    }

    void broadcast_in_job(std::span<std::byte> bytes) override { broadcast(bytes, job_); }
    void broadcast_in_node(std::span<std::byte> bytes) override { broadcast(bytes, node_); }

    int minimum_in_job(int value) override {
        api.Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, job_);
        all_succeeded = value == INT_MAX;
        return value;
    }

    std::string exchange(int node, std::string_view bytes) override {
        const int sent = static_cast<int>(bytes.size());
        int size = 0;
        api.Sendrecv(&sent, 1, MPI_INT, node, 0, &size, 1, MPI_INT, node, 0, leaders_,
                     MPI_STATUS_IGNORE);
        std::string received(size, '\0');
        api.Sendrecv(bytes.data(), sent, MPI_BYTE, node, 0, received.data(), size, MPI_BYTE, node,
                     0, leaders_, MPI_STATUS_IGNORE);
        return received;
    }

private:
    static void broadcast(std::span<std::byte> bytes, MPI_Comm comm) {
        api.Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, 0, comm);
    }

    Layout find_layout() const {
        Layout layout;
        api.Comm_rank(job_, &layout.rank);
        api.Comm_size(job_, &layout.ranks);
        api.Comm_split_type(job_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
        api.Comm_rank(node_, &layout.local_rank);
        api.Comm_size(node_, &layout.local_ranks);
        if (layout.local_ranks == layout.ranks) return layout;

        api.Comm_split(job_, layout.local_rank == 0 ? 0 : MPI_UNDEFINED, 0, &leaders_);
        if (leaders_ != MPI_COMM_NULL) {
            api.Comm_rank(leaders_, &layout.node);
            api.Comm_size(leaders_, &layout.nodes);
        }
        std::array<int, 2> place = {layout.node, layout.nodes};
        api.Bcast(place.data(), 2, MPI_INT, 0, node_);
        layout.node = place[0];
        layout.nodes = place[1];
        return layout;
    }

    MPI_Comm job_;
    mutable MPI_Comm node_ = MPI_COMM_NULL;
    mutable MPI_Comm leaders_ = MPI_COMM_NULL;
    mutable std::optional<Layout> layout_;
};

} // namespace

bool watch_runs_on_all() {
    return all_succeeded;
}

void start_watch_over(MPI_Comm job) {
    all_succeeded = false;
    const watch::EngineThreadScope engine_threads;
    EngineBootstrap bootstrap(job);
    lifecycle::start_watching(bootstrap, deferred_free::resolver(), abort_in_engine);
}

} // namespace exeunt::pmpi
