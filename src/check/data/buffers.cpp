#include "check/data/buffers.hpp"

#include "check/channel.hpp"
#include "util/process/proc.hpp"

#include <bit>

namespace exeunt::check {

namespace {

struct Pending {
    Buffers::Index reads;
    Buffers::Index writes;
    std::array<std::uintptr_t, 256> readable_pages{};
};

std::pair<int, std::int64_t> key_of(const Region &region) {
    const Block bounds = region.bounds();
    return {std::bit_width(static_cast<std::uint64_t>(displaced(bounds.end, -1, bounds.start))),
            bounds.start};
}

const Buffers *first_overlap(const Buffers::Index &index, Region Buffers::*side,
                             const Region &region) {
    // Thousands of interleaved columns may be pending, and each comparison walks two layouts.
    int comparisons_left = 64;
    for (auto next = index.begin(); next != index.end() && !region.empty();) {
        const int width = next->first.first;
        const std::int64_t lowest =
            displaced(region.bounds().start, -1, std::int64_t{1} << std::min(width, 62));
        for (next = index.lower_bound({width, lowest});
             next != index.end() && next->first < std::pair(width, region.bounds().end); ++next) {
            if (region.overlaps(next->second->*side)) return next->second;
            if (--comparisons_left == 0) return nullptr;
        }
        next = index.lower_bound({width + 1, INT64_MIN});
    }
    return nullptr;
}

// A buffer may be in a device's memory, or may have been freed.
bool is_readable(std::int64_t address) {
    std::byte byte{};
    return proc::read_memory(address, {&byte, 1}) == 1;
}

bool was_ever_readable(std::int64_t address) {
    const std::uintptr_t page = static_cast<std::uintptr_t>(address) / 4096 + 1;
    auto &pages = immortal<Pending>().readable_pages;
    std::uintptr_t &known = pages.at(spread(page) % pages.size());
    if (known != page && is_readable(address)) known = page;
    return known == page;
}

} // namespace

std::string Buffers::origin() const {
    return text(site) + (started.call == nullptr ? "" : ", started by " + text(started) + ",");
}

Fault Buffers::own_overlap() const {
    if (writes.overlaps_itself())
        return Finding{"buffer-overlap",
                       text(site) + " receives into a buffer that overlaps itself",
                       {"its datatype, counts or displacements name some bytes more than once"},
                       "No location may be written twice by one receive or collective (MPI-4.1, "
                       "5.1.11 and 6.5).",
                       {located(site)}};
    if (!reads.overlaps(writes)) return std::nullopt;
    return Finding{"buffer-overlap",
                   "the send and receive buffers of " + text(site) + " overlap",
                   {},
                   "An argument that a call writes must not alias another (MPI-4.1, 2.3). Use "
                   "MPI_IN_PLACE, MPI_Sendrecv_replace or a second buffer.",
                   {located(site)}};
}

Fault Buffers::overlap_with_pending(Form form) const {
    const Locked locked;
    const auto &pending = immortal<Pending>();
    const auto fault = [&](std::string own, const Buffers &other, std::string theirs) {
        if (is_one_sided) own = "origin";
        if (other.is_one_sided) theirs = "access";
        return Finding{
            "buffer-overlap",
            "the " + own + " buffer of " + origin() + " overlaps that of a pending " + theirs,
            {"the " + theirs + " of " + other.origin() + " has not been completed"},
            other.is_one_sided
                ? "Until it is complete, a get's origin buffer must not be used, and a put's must "
                  "not be written (MPI-4.1, 12.3)."
                : "Until a wait or test completes it, a receive's buffer must not be used, and a "
                  "send's must not be written (MPI-4.1, 3.7.2).",
            {located(site), located(other.site)}};
    };
    if (const Buffers *other = first_overlap(pending.writes, &Buffers::writes, writes))
        return fault("receive", *other, "receive");
    if (const Buffers *other = first_overlap(pending.reads, &Buffers::reads, writes))
        return fault("receive", *other, "send");
    const Buffers *other = first_overlap(pending.writes, &Buffers::writes, reads);
    if (other == nullptr) return std::nullopt;
    Finding finding = fault("send", *other, "receive");
    if (form != Form::blocking || !is_message || !other->is_message) return finding;
    other->hazard = std::make_shared<Hazard>(Hazard{std::move(finding), channel::next_clock()});
    return std::nullopt;
}

void Buffers::hold() {
    const Locked locked;
    release();
    if (!reads.empty() && was_ever_readable(reads.bounds().start) &&
        was_ever_readable(reads.bounds().end - 1))
        checksum_ = reads.checksum();
    auto &pending = immortal<Pending>();
    if (!reads.empty()) held_reads_ = pending.reads.emplace(key_of(reads), this);
    if (!writes.empty()) held_writes_ = pending.writes.emplace(key_of(writes), this);
}

void Buffers::verify_and_release(Site completion) {
    // The allocator gives only large blocks back to the system.
    constexpr std::int64_t large = 1 << 16;
    const Locked locked;
    const std::optional<std::uint64_t> before = checksum_;
    release();
    if (!before) return;
    const Block bounds = reads.bounds();
    const bool is_gone = bounds.end - bounds.start >= large &&
                         !(is_readable(bounds.start) && is_readable(bounds.end - 1));
    if (!is_gone && reads.checksum() == *before) return;
    raise({"buffer-changed",
           std::string(is_one_sided ? "the origin" : "the send") + " buffer of " + origin() +
               (is_gone ? " was freed" : " was changed") + " before the operation was complete",
           {"it was still pending at " + text(completion)},
           is_one_sided ? "An origin buffer must not be written until a fence, flush, unlock or "
                          "MPI_Win_complete has completed the operation (MPI-4.1, 12.3)."
                        : "A send buffer must not be written until a wait or test has completed "
                          "the operation (MPI-4.1, 3.7.2 and 6.12).",
           {located(site), located(completion)}});
}

void Buffers::release() {
    if (!checksum_ && !held_reads_ && !held_writes_) return;
    const Locked locked;
    checksum_.reset();
    if (held_reads_) immortal<Pending>().reads.erase(*std::exchange(held_reads_, std::nullopt));
    if (held_writes_) immortal<Pending>().writes.erase(*std::exchange(held_writes_, std::nullopt));
}

} // namespace exeunt::check
