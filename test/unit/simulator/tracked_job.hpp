// Exeunt's side of a simulated job. Each thread's calls go through the real tracking rules, with
// the machine as their engine, and the real capture reads the result. It learns from the machine
// only what an engine's calls return, and what the kernel would say of a thread.
#pragma once

#include "simulator/fiber.hpp"
#include "simulator/machine.hpp"
#include "watch/capture/capture.hpp"

#include <deque>

namespace exeunt::simulator {

class TrackedJob final : public Caller {
public:
    TrackedJob(const Program &program, const Machine &machine);

    void begin_call(int thread, const Op &op, const std::vector<int> &requests) override;
    void engine_returns(int thread) override;
    void end_thread(int thread) override;

    RankState capture(int rank);

private:
    struct Rank final : RankProcess {
        Rank(const Program &program, const Machine &machine, int number);

        void
        visit_objects(const std::function<void(const objects::Object &)> &visit) const override;
        [[nodiscard]] SiteKey key_of(const void * /*address*/) const override { return 0; }
        [[nodiscard]] std::vector<ThreadId> program_threads() const override;
        [[nodiscard]] std::optional<ThreadUse> thread_use(int tid) const override;
        [[nodiscard]] bool may_be_in_signal_handler(const Slot &slot) const override;

        [[nodiscard]] LimitReason what_could_wake(std::span<const int> threads) const override;
        [[nodiscard]] bool holds_up_finalize(int tid) const override;
        [[nodiscard]] NetworkUse network_use() const override;

        const Program &program;
        const Machine &machine;
        int number;
        std::vector<Ledger::Line> lines;
        std::vector<std::atomic<Ledger::SharedLine *>> shared_lines;
        Tracker tracker{{lines, shared_lines}};
        std::map<ObjectId, objects::Object> objects;
    };
    class Call;

    // Makes the process's globals those of that thread.
    void switch_to(int thread);

    const Program &program_;
    const Machine &machine_;
    std::deque<Rank> ranks_;
    std::vector<Slot *> slots_; // by thread
    std::deque<Fiber> fibers_;
};

} // namespace exeunt::simulator
