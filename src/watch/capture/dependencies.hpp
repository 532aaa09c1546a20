// Reads what blocked threads wait for out of their slots and the requests that they claim.
#pragma once

#include "util/modules.hpp"
#include "watch/track/requests.hpp"

#include <map>

namespace exeunt::watch {

class DependencyReader {
public:
    DependencyReader(const Modules &modules, const std::vector<Slot *> &blocked);

    [[nodiscard]] Wait wait_of(Slot &slot) const;
    [[nodiscard]] bool does_io(const Slot &slot) const;
    [[nodiscard]] const std::vector<PostedReceive> &posted() const { return posted_; }

private:
    struct Active {
        const Request *request = nullptr;
        std::uint64_t sequence = 0;
        Dependency dependency;
    };
    using Pattern = std::tuple<ObjectId, int, int>;

    [[nodiscard]] Dependency corrected(Dependency dependency, std::uint64_t receives_ahead) const;
    [[nodiscard]] Dependency own_dependency(const Slot &slot) const;
    void add_request_dependencies(const Slot &slot, Wait &wait) const;

    const Modules &modules_;
    std::uint64_t other_senders_; // threads whose calls the engine may order differently from us
    std::vector<Active> active_;  // in the order of their starts
    std::map<Pattern, std::uint64_t> receives_;
    std::vector<PostedReceive> posted_;
};

} // namespace exeunt::watch
