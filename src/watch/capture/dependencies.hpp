// Reads what blocked threads wait for out of their slots and the requests that they were given.
#pragma once

#include "watch/capture/rank_process.hpp"
#include "watch/track/tracker.hpp"

#include <map>

namespace exeunt::watch {

class DependencyReader {
public:
    DependencyReader(const Tracker &tracked, const RankProcess &process,
                     const std::vector<Slot *> &blocked);

    [[nodiscard]] Wait wait_of(Slot &slot) const;
    [[nodiscard]] Wait wait_of(const PolledSite &polled) const;
    [[nodiscard]] bool does_io(const Slot &slot) const;
    [[nodiscard]] bool does_io(const PolledSite &polled) const;
    [[nodiscard]] std::vector<PostedReceive> posted() const;

private:
    struct Active {
        const Request *request = nullptr;
        std::uint64_t sequence = 0;
        Dependency dependency;
    };
    struct Receives {
        std::uint64_t posted = 0;
        std::uint64_t ahead = 0; // of the next: those that are sure to take a message first
        std::uint64_t freed = 0;
        std::uint64_t last_freed = 0; // as Request::sequence
    };

    [[nodiscard]] Dependency numbered(Dependency dependency, std::uint64_t sequence) const;
    void add_request_dependencies(const Slot &slot, Wait &wait) const;
    void add_own_dependencies(Slot &slot, Wait &wait) const;

    const Tracker &tracked_;
    const RankProcess &process_;
    std::uint64_t other_senders_; // threads whose calls the engine may order differently from us
    std::vector<Active> active_;  // in the order of their starts
    std::map<Envelope, Receives> receives_;
};

} // namespace exeunt::watch
