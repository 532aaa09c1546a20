#include "objects/comm_state.hpp"

#include "objects/epochs.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::objects {

PeerMap::PeerMap(int size)
    // NOLINTNEXTLINE(cppcoreguidelines-no-malloc)
    : ranks_(static_cast<Relaxed<int> *>(std::calloc(size, sizeof(Relaxed<int>))), std::free) {
    if (ranks_ == nullptr) throw std::bad_alloc();
}

CommState::CommState(const Membership &membership) : Membership(membership) {}

[[gnu::noinline]] CommState::~CommState() = default;

std::uint64_t CommState::checksum_share() const {
    if (foreign) return 0;
    const std::uint64_t mine = mix(id, log.digest());
    const bool first_member = rank == 0 && side <= 1;
    return first_member ? mine - mine * static_cast<std::uint64_t>(size) : mine;
}

} // namespace exeunt::objects
