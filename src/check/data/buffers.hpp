// The memory that one operation reads and writes, and that of all operations which are pending.
#pragma once

#include "check/data/layout.hpp"
#include "check/findings.hpp"

#include <map>

namespace exeunt::check {

class Buffers {
public:
    Buffers() = default;
    ~Buffers() { release(); }
    Buffers(const Buffers &) = delete;
    Buffers &operator=(const Buffers &) = delete;

    // Within the call at `site`.
    [[nodiscard]] Fault own_overlap() const;
    [[nodiscard]] Fault overlap_with_pending(Form form) const;

    // After the engine has taken the operation. From here on `reads` must not change, and no other
    // operation may write those bytes, or touch those of `writes`.
    void hold();

    // The operation is complete, by the call at `completion`. Raises a finding if `reads` changed.
    void verify_and_release(Site completion);
    void release();

    Site site;
    Site started; // of a persistent request
    Region reads;
    Region writes;
    bool is_one_sided = false;
    bool is_message = false;                      // to or from a rank that is checked too
    mutable std::shared_ptr<const Hazard> hazard; // to `writes`

    // By the bit width of a region's length and then by its start, which bounds a search.
    using Index = std::multimap<std::pair<int, std::int64_t>, const Buffers *>;

private:
    [[nodiscard]] std::string origin() const;

    std::optional<std::uint64_t> checksum_;
    std::optional<Index::iterator> held_reads_;
    std::optional<Index::iterator> held_writes_;
};

} // namespace exeunt::check
