#include "check/data/layout.hpp"

#include "util/hash.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace exeunt::check {

namespace {

Block moved(Block block, std::int64_t offset) {
    return {displaced(offset, 1, block.start), displaced(offset, 1, block.end)};
}

// Each step is a bijection, so a change in one word always shows.
std::uint64_t absorb(std::uint64_t sum, const char *bytes, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, size);
    return std::rotl((sum ^ word) * golden_ratio, 29);
}

} // namespace

void LayoutBuilder::append(Block block) {
    if (block.empty()) return;
    if (!layout_.blocks.empty() && layout_.blocks.back().end == block.start)
        layout_.blocks.back().end = block.end;
    else if (layout_.blocks.size() < most_blocks)
        layout_.blocks.push_back(block);
}

void LayoutBuilder::add(const Layout &part, std::int64_t offset, std::int64_t count,
                        std::int64_t stride) {
    if (count <= 0 || part.blocks.empty()) return;
    layout_.overlaps_itself |= part.overlaps_itself;
    if (const Block first = part.blocks[0];
        part.blocks.size() == 1 && first.end - first.start == stride)
        return append(moved({first.start, displaced(first.start, count, stride)}, offset));
    count = std::min<std::int64_t>(count, most_blocks);
    for (std::int64_t index = 0; index < count && layout_.blocks.size() < most_blocks; index++)
        for (const Block block : part.blocks)
            append(moved(block, displaced(offset, index, stride)));
}

Layout LayoutBuilder::finish() {
    std::vector<Block> &blocks = layout_.blocks;
    if (!std::ranges::is_sorted(blocks, {}, &Block::start))
        std::ranges::sort(blocks, {}, &Block::start);
    std::size_t kept = 0;
    for (const Block block : blocks) {
        if (kept == 0 || block.start > blocks[kept - 1].end) {
            blocks[kept++] = block;
            continue;
        }
        Block &last = blocks[kept - 1];
        layout_.overlaps_itself |= block.start < last.end;
        last.end = std::max(last.end, block.end);
    }
    blocks.resize(kept);
    return std::move(layout_);
}

Layout repeated(const Layout &part, std::int64_t count, std::int64_t stride, std::int64_t offset) {
    LayoutBuilder builder;
    builder.add(part, offset, count, stride);
    return builder.finish();
}

Region::Region(std::shared_ptr<const Layout> layout, std::int64_t base) : base_(base) {
    if (layout->blocks.empty()) return;
    bounds_ = moved({layout->blocks.front().start, layout->blocks.back().end}, base);
    layout_ = std::move(layout);
}

Block Region::block(std::size_t index) const {
    return layout_ == nullptr ? bounds_ : moved(layout_->blocks[index], base_);
}

bool Region::overlaps(const Region &other) const {
    if (empty() || other.empty() || bounds_.end <= other.bounds_.start ||
        other.bounds_.end <= bounds_.start)
        return false;
    for (std::size_t own = 0, theirs = 0; own < size() && theirs < other.size();) {
        const Block left = block(own);
        const Block right = other.block(theirs);
        if (left.end <= right.start)
            own++;
        else if (right.end <= left.start)
            theirs++;
        else
            return true;
    }
    return false;
}

std::uint64_t Region::checksum() const {
    constexpr std::ptrdiff_t word = sizeof(std::uint64_t);
    std::array<std::uint64_t, 4> lanes{};
    for (std::size_t index = 0; !empty() && index < size(); index++) {
        const auto *next = reinterpret_cast<const char *>(block(index).start);
        const auto *const end = reinterpret_cast<const char *>(block(index).end);
        while (end - next >= word * std::ssize(lanes))
            for (std::uint64_t &lane : lanes)
                lane = absorb(lane, std::exchange(next, next + word), word);
        for (; end - next >= word; next += word) lanes[0] = absorb(lanes[0], next, word);
        if (next < end) lanes[1] = absorb(lanes[1], next, end - next);
    }
    return mix(mix(mix(lanes[0], lanes[1]), lanes[2]), lanes[3]);
}

} // namespace exeunt::check
