// A rank's answer when others ask to leave a window early. doc/releasing.md has the protocol.
#pragma once

#include <cstdint>

namespace exeunt {

enum class Vote : std::uint8_t {
    stranger, // not a member
    joined,   // it has itself called MPI_Win_free on the window
    agreed,   // it has no epoch open on those ranks, and opens none until the outcome
    refused,
};

} // namespace exeunt
