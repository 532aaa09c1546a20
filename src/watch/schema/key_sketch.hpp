// Messages with any number of keys, counted in fixed memory: a count-min sketch whose cells also
// hold a checksum. It is linear, so the sender's less the receiver's describes the messages that
// are under way, however many went before.
#pragma once

#include "util/hash.hpp"

#include <array>
#include <cstddef>

namespace exeunt::watch {

// One key's part in a sketch: each of its messages adds `value` to one cell in each row.
struct SketchedKey {
    static constexpr std::size_t rows = 3;
    static constexpr std::size_t row_length = 16;
    static constexpr std::size_t cell_count = rows * row_length;
    static constexpr std::size_t object_row = 0; // its cell does not depend on the tag

    // The low bits of a cell count its messages, and the rest add up their keys' hashes.
    static constexpr unsigned count_bits = 24;
    static constexpr std::uint64_t count_mask = (std::uint64_t{1} << count_bits) - 1;

    constexpr SketchedKey(std::uint64_t object, int tag) {
        const std::uint64_t hash = mix(object, static_cast<std::uint32_t>(tag));
        value = hash << count_bits | 1;
        cells = {object % row_length, row_length + (hash >> 60),
                 2 * row_length + (hash >> 56) % row_length};
    }

    std::uint64_t value = 0;
    std::array<std::size_t, rows> cells{};
};

using KeySketch = std::array<std::uint64_t, SketchedKey::cell_count>;

} // namespace exeunt::watch
