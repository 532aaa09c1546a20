// The epochs that this rank has open on one window.
#pragma once

#include "util/site.hpp"
#include "util/threading.hpp"

#include <map>
#include <optional>
#include <vector>

namespace exeunt::objects {

class Epochs {
public:
    static constexpr int all_targets = -1;

    struct Lock {
        int target = 0; // a rank of the window, or all_targets
        bool exclusive = false;
        bool contended = true; // false with MPI_MODE_NOCHECK
        bool granted = false;  // for certain: some engines only note the request
        bool held = false;     // between the return of the lock and the call of the unlock
        Site site;
    };

    // Of post/start/complete/wait.
    enum class Role : std::uint8_t { access, exposure };
    struct PscwEpoch {
        Site site;
        std::vector<int> world_ranks;
    };

    // An epoch is noted before the engine opens it, and stays until the engine has closed it.
    bool begin_lock(const Lock &lock); // false if one is open on that target already
    void set_held(int target, bool held);
    void end_lock(int target);
    [[nodiscard]] std::optional<Lock> lock_on(int target) const;
    [[nodiscard]] std::vector<Lock> locks() const;

    bool begin_pscw(Role role, PscwEpoch pscw_epoch); // false if one is open already
    void end_pscw(Role role);
    [[nodiscard]] std::optional<PscwEpoch> pscw_epoch(Role role) const;

    // A fence opens an epoch only if an operation follows it (MPI-4.1, 12.5.1).
    void begin_fence();
    void end_fence(bool succeeded, bool opens);
    void note_operation() {
        if (after_fence_ && open_ == 0) unfenced_ = true;
    }
    [[nodiscard]] bool follows_fence() const { return after_fence_; }
    [[nodiscard]] bool has_unfenced_operations() const { return unfenced_; }

    // The site of a lock or post/start epoch that is open.
    [[nodiscard]] std::optional<Site> any_open() const;

    // Whether an open epoch may touch that rank. `members` are the world ranks of the window.
    [[nodiscard]] bool reach(int world_rank, const std::vector<int> &members) const;

private:
    void count_open();

    mutable SpinLock lock_;
    Relaxed<bool> after_fence_;
    Relaxed<bool> unfenced_;
    bool in_fence_ = false;
    Relaxed<int> open_;
    std::map<int, Lock> locks_;
    std::map<Role, PscwEpoch> pscw_epochs_;
};

} // namespace exeunt::objects
