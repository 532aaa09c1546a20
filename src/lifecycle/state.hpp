// The life of MPI in this process, in one atomic word: the phase of the world model, and the
// number of sessions beside it. Every query is one load, so it is safe in a signal handler.
#pragma once

#include <atomic>
#include <cstdint>

namespace exeunt::lifecycle {

enum class Phase : std::uint8_t { uninitialized, initializing, initialized, finalizing, finalized };

class State {
public:
    [[nodiscard]] Phase phase() const { return phase_of(load()); }

    // MPI_Initialized stays true after finalize, and MPI_Finalized is false during it.
    [[nodiscard]] bool initialized() const { return phase() >= Phase::initialized; }
    [[nodiscard]] bool finalized() const { return phase() == Phase::finalized; }

    // Whether the engine takes calls: the world model or a session is open.
    [[nodiscard]] bool usable() const { return static_cast<std::int32_t>(load()) >= world_open; }
    [[nodiscard]] bool world_is_open() const { return (load() & world_open) != 0; }
    [[nodiscard]] unsigned sessions() const { return load() % checked / one_session; }

    // Calls go through the checking mode. The one comparison that every call makes also tests this.
    [[nodiscard]] bool is_checked() const { return (load() & checked) != 0; }
    [[nodiscard]] bool usable_and_unchecked() const {
        return load() - world_open < checked - world_open;
    }
    void end_checks() { word_.fetch_and(~checked); }

    // This process no longer takes part: it is a forked child, or the job is being aborted.
    [[nodiscard]] bool is_disowned() const { return (load() & disowned) != 0; }
    void disown() { word_.fetch_or(disowned); }
    void reclaim() { word_.fetch_and(~disowned); } // the abort was refused

    // Each is a compare-and-swap that returns the phase that it found. So exactly one caller makes
    // each transition.
    Phase begin_init() { return step(Phase::uninitialized, Phase::initializing); }
    Phase begin_finalize() { return step(Phase::initialized, Phase::finalizing); }

    void fail_init() { step(Phase::initializing, Phase::uninitialized); }
    void end_init(bool with_checks = false) {
        step(Phase::initializing, Phase::initialized, world_open | (with_checks ? checked : 0));
    }
    void interrupt_finalize() { step(Phase::finalizing, Phase::initialized); }
    void close_world() { word_.fetch_and(~std::uint32_t{world_open}); }
    void end_finalize() { step(Phase::finalizing, Phase::finalized); }

    void open_session() { word_.fetch_add(one_session); }
    void close_session() { word_.fetch_sub(one_session); }

private:
    static constexpr std::uint32_t phase_mask = 7;
    static constexpr std::int32_t world_open = 8;
    static constexpr std::uint32_t one_session = 16;
    static constexpr std::uint32_t checked = 1U << 30;
    static constexpr std::uint32_t disowned = 1U << 31; // the sign, so usable() is one comparison

    static Phase phase_of(std::uint32_t word) { return static_cast<Phase>(word & phase_mask); }
    [[nodiscard]] std::uint32_t load() const { return word_.load(std::memory_order_acquire); }

    Phase step(Phase from, Phase to, std::uint32_t flags = 0) {
        std::uint32_t word = load();
        while (phase_of(word) == from &&
               !word_.compare_exchange_weak(word, (word & ~phase_mask) | flags |
                                                      static_cast<std::uint32_t>(to))) {
        }
        return phase_of(word);
    }

    std::atomic<std::uint32_t> word_{0};
};

inline constinit State state;

} // namespace exeunt::lifecycle
