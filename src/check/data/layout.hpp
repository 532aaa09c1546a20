// The bytes that a datatype or a buffer covers. Only the first so many blocks are kept, so a layout
// may leave bytes out, but never has one too many.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace exeunt::check {

struct Block {
    std::int64_t start = 0;
    std::int64_t end = 0;

    [[nodiscard]] bool empty() const { return start >= end; }
};

struct Layout {
    std::vector<Block> blocks; // ascending and apart
    bool overlaps_itself = false;
};

// `base + index * stride`. Arguments may be any numbers: it is the engine that refuses them.
constexpr std::int64_t displaced(std::int64_t base, std::int64_t index, std::int64_t stride) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(base) +
                                     static_cast<std::uint64_t>(index) *
                                         static_cast<std::uint64_t>(stride));
}

class LayoutBuilder {
public:
    static constexpr std::size_t most_blocks = 1 << 15;

    // Adds `count` copies of `part`, the first of them at `offset`.
    void add(const Layout &part, std::int64_t offset, std::int64_t count, std::int64_t stride);
    [[nodiscard]] Layout finish();

private:
    void append(Block block);

    Layout layout_;
};

Layout repeated(const Layout &part, std::int64_t count, std::int64_t stride,
                std::int64_t offset = 0);

// A layout at an address.
class Region {
public:
    Region() = default;
    explicit Region(Block solid) : bounds_(solid) {}
    Region(std::shared_ptr<const Layout> layout, std::int64_t base);

    [[nodiscard]] bool empty() const { return bounds_.empty(); }
    [[nodiscard]] Block bounds() const { return bounds_; }
    [[nodiscard]] bool overlaps_itself() const {
        return layout_ != nullptr && layout_->overlaps_itself;
    }
    [[nodiscard]] bool overlaps(const Region &other) const;

    // Reads the memory.
    [[nodiscard]] std::uint64_t checksum() const;

private:
    [[nodiscard]] std::size_t size() const {
        return layout_ == nullptr ? 1 : layout_->blocks.size();
    }
    [[nodiscard]] Block block(std::size_t index) const;

    Block bounds_;
    std::shared_ptr<const Layout> layout_; // null if it fills its bounds
    std::int64_t base_ = 0;
};

} // namespace exeunt::check
