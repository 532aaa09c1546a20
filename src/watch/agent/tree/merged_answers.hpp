// Ranks' answers on their way up the tree, with alike ones merged and nothing lost. An answer is a
// row of the wire format's numbers. Rows of one length are kept by column, as the steps from each
// row to the next, and a step that repeats is kept once. So a field takes next to no room if it is
// the same on all ranks, or follows the rank as a neighbour's number does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace exeunt::watch::agent {

struct Answer {
    int rank = 0;
    int node = 0;
    std::string bytes = {};       // empty if it gave none
    std::uint32_t capture_ms = 0; // how long its last capture took, even if that was too late
};

struct MergedAnswers {
    struct Column {
        struct Repeat {
            std::uint32_t step = 0;  // an index into `steps`; ascending
            std::uint32_t times = 0; // after the first
        };
        std::vector<std::int64_t> steps = {}; // from zero; they wrap around
        std::vector<Repeat> repeats = {};
        std::uint64_t last = 0;
    };
    using Table = std::vector<Column>;

    std::vector<Table> tables = {};
    std::vector<Answer> unmerged = {}; // long ones, and those with no like so far

    void add(std::vector<Answer> answers);
    void add(MergedAnswers others);

    // In no order. It stops at `most_bytes`, since a short message may claim any number of rows.
    [[nodiscard]] std::vector<Answer> expand(std::size_t most_bytes) const;
};

} // namespace exeunt::watch::agent
