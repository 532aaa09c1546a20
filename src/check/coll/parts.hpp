// One side of a collective: the part of a buffer that goes to each peer, or comes from it.
#pragma once

#include "check/data/datatypes.hpp"

#include <functional>

namespace exeunt::check {

// An array of int, or in a large-count call of a wider type.
class Numbers {
public:
    Numbers() = default;

    template <class Number>
    Numbers(const Number *values) // NOLINT(google-explicit-constructor)
        : values_(values), read_([](const void *all, int index) -> std::int64_t {
              return static_cast<const Number *>(all)[index];
          }) {}

    [[nodiscard]] bool is_null() const { return values_ == nullptr; }
    std::int64_t operator[](int index) const { return read_(values_, index); }

private:
    const void *values_ = nullptr;
    std::int64_t (*read_)(const void *, int) = nullptr;
};

struct Parts {
    enum class Shape : std::uint8_t {
        one,    // the same for every peer
        each,   // one count for all, in a row
        in_row, // a count for each, in a row
        listed, // a count and a displacement for each
        typed,  // and a datatype, with displacements in bytes
        own,    // the count that is listed for this rank
    };

    Shape shape = Shape::one;
    Data data = {.count = -1};
    Numbers counts = {};
    Numbers displacements = {};
    const MPI_Datatype *types = nullptr;

    [[nodiscard]] bool is_in_place() const { return data.buffer == MPI_IN_PLACE; }
    [[nodiscard]] bool is_uniform() const { return shape == Shape::one || shape == Shape::each; }

    // At the start of the buffer.
    [[nodiscard]] TypedData part(int peer) const;

    // Of the first `peers` parts, as far as `is_used` says.
    [[nodiscard]] Region region(int peers, const std::function<bool(int)> &is_used) const;
};

// These are the words of calls.txt.
inline Parts one(const Data &data) {
    return {Parts::Shape::one, data};
}
inline Parts each(const Data &data) {
    return {Parts::Shape::each, data};
}
inline Parts in_row(const void *buffer, Numbers counts, MPI_Datatype type) {
    return {Parts::Shape::in_row, {buffer, 0, type}, counts};
}
inline Parts own(const void *buffer, Numbers counts, MPI_Datatype type) {
    return {Parts::Shape::own, {buffer, 0, type}, counts};
}
inline Parts listed(const void *buffer, Numbers counts, Numbers displacements, MPI_Datatype type) {
    return {Parts::Shape::listed, {buffer, 0, type}, counts, displacements};
}
inline Parts typed(const void *buffer, Numbers counts, Numbers displacements,
                   const MPI_Datatype *types) {
    return {Parts::Shape::typed, {buffer}, counts, displacements, types};
}

} // namespace exeunt::check
