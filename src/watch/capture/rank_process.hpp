// What the capture reads besides the tracker: a rank's objects, and what the kernel says of its
// threads. The simulator in test/unit has its own.
#pragma once

#include "objects/object.hpp"
#include "util/process/modules.hpp"
#include "util/process/threads.hpp"
#include "watch/track/slot.hpp"

#include <functional>

namespace exeunt::watch {

class RankProcess {
public:
    RankProcess() = default;
    virtual ~RankProcess() = default;
    RankProcess(const RankProcess &) = delete;
    RankProcess &operator=(const RankProcess &) = delete;

    // The communicators, windows and files, and the last few to be freed.
    virtual void visit_objects(const std::function<void(const objects::Object &)> &visit) const = 0;
    [[nodiscard]] virtual SiteKey key_of(const void *return_address) const = 0;

    // Those that could call MPI. Empty if they cannot be listed.
    [[nodiscard]] virtual std::vector<ThreadId> program_threads() const = 0;
    [[nodiscard]] virtual std::optional<ThreadUse> thread_use(int tid) const = 0;
    [[nodiscard]] virtual bool may_be_in_signal_handler(const Slot &slot) const = 0;
    // Of threads that are in no MPI call. `none` if they are dormant.
    [[nodiscard]] virtual LimitReason what_could_wake(std::span<const int> threads) const = 0;
    [[nodiscard]] virtual bool holds_up_finalize(int tid) const = 0;
    [[nodiscard]] virtual NetworkUse network_use() const = 0;
};

// Good for one capture, since it lists the modules that are loaded when it is made.
class ThisProcess final : public RankProcess {
public:
    void visit_objects(const std::function<void(const objects::Object &)> &visit) const override;
    [[nodiscard]] SiteKey key_of(const void *return_address) const override;
    [[nodiscard]] std::vector<ThreadId> program_threads() const override;
    [[nodiscard]] std::optional<ThreadUse> thread_use(int tid) const override;
    [[nodiscard]] bool may_be_in_signal_handler(const Slot &slot) const override;
    [[nodiscard]] LimitReason what_could_wake(std::span<const int> threads) const override;
    [[nodiscard]] bool holds_up_finalize(int tid) const override;
    [[nodiscard]] NetworkUse network_use() const override;

    const Modules modules;
};

} // namespace exeunt::watch
