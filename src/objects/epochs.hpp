// The epochs that this rank has open on one window, and the members that have left it early.
#pragma once

#include "deferred_free/vote.hpp"
#include "util/site.hpp"
#include "util/threading.hpp"

#include <map>
#include <optional>
#include <string>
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
    [[nodiscard]] bool has_unfenced_operations() const { return unfenced_; }

    // Of a lock or pairing that is open.
    [[nodiscard]] std::optional<Site> any_open() const;

    // The rest serves EXEUNT_ON_DEADLOCK=defer. doc/releasing.md has the protocol.

    struct Gate {
        Handle comm = 0;
        Handle request = 0;
        int parks_here = 0; // the operands of its reduction
        int parks = 0;
    };
    void enable_departures(Handle gate_comm, std::vector<int> world_ranks);
    [[nodiscard]] bool allows_departures() const { return !members_.empty(); }
    Gate &gate() { return gate_; }

    // False if this rank had joined the gate already. Sets gate().parks_here.
    bool join_gate();

    Vote prepare_departure(const std::vector<int> &world_ranks);
    void settle_departure(bool commit, const std::string &freed);
    void allow_leaving() { may_leave_.store(true, std::memory_order_release); }
    [[nodiscard]] bool may_leave() const { return may_leave_.load(std::memory_order_acquire); }

    // Call after noting an epoch or operation. If the target, or with all_targets any member,
    // has left: its world rank and where it freed the window. Waits while that is being decided.
    struct Departed {
        int world_rank = 0;
        std::string freed;
    };
    std::optional<Departed> departed(int target);
    std::optional<Departed> departed_among(const std::vector<int> &world_ranks);

private:
    [[nodiscard]] bool reaches(int world_rank) const;
    void count_open();

    mutable SpinLock lock_;
    Relaxed<bool> after_fence_;
    Relaxed<bool> unfenced_;
    bool in_fence_ = false;
    Relaxed<int> open_;
    std::map<int, Lock> locks_;
    std::map<Role, PscwEpoch> pscw_epochs_;

    std::vector<int> members_; // world ranks
    Gate gate_;
    bool joined_ = false;
    bool asked_ = false;
    std::atomic<bool> may_leave_{false};
    std::vector<int> departing_;
    std::map<int, std::string> departed_; // by world rank
};

} // namespace exeunt::objects
