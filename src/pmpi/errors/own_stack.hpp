// The stack of the calling thread.
#pragma once

#include <cstdint>
#include <vector>

namespace exeunt::pmpi {

// An address inside each of at most `most` calls, innermost first. It leaves out the frames of
// the engine and of Exeunt, and reads no debug information.
std::vector<std::uint64_t> own_stack(std::size_t most);

} // namespace exeunt::pmpi
