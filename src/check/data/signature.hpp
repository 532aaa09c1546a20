// Type signatures (MPI-4.1, 5.1): the sequence of basic types in a datatype, without its gaps.
#pragma once

#include "check/data/basic_types.hpp"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace exeunt::check {

// How a signature begins, for a report.
struct Outline {
    static constexpr std::size_t most_runs = 3;

    std::array<std::uint32_t, most_runs> counts{};
    std::array<BasicIndex, most_runs> types{};
    bool goes_on : 1 = false;
    bool is_derived : 1 = false;
    bool has_bytes : 1 = false; // MPI_BYTE is somewhere in it
    bool is_opaque : 1 = false; // it matches anything, as MPI_PACKED does
};

// A count and a datatype, in a form that can be sent to another rank.
struct Contents {
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    std::uint64_t hash = 0;
    Outline outline = {.is_opaque = true};

    // Whether the two are sure to have different signatures.
    [[nodiscard]] bool differs_from(const Contents &other) const;

    // "8 MPI_FLOAT", "2 of a derived datatype {1 MPI_INT, 3 MPI_DOUBLE}"
    [[nodiscard]] std::string text() const;
};

class Signature {
public:
    struct Run {
        std::shared_ptr<const Signature> part;
        std::int64_t count = 0;
    };

    Signature(BasicIndex type, std::int64_t bytes);

    // `pair` is given for a predefined pair, such as MPI_2INT.
    explicit Signature(const std::vector<Run> &runs, BasicIndex pair = 0);

    [[nodiscard]] std::int64_t bytes() const { return bytes_; }
    [[nodiscard]] const Outline &outline() const { return outline_; }
    [[nodiscard]] Contents times(std::int64_t count) const;

    // Whether `message` is sure not to be a prefix of this signature, repeated as often as needed.
    [[nodiscard]] bool refuses(const Contents &message) const;

private:
    // A polynomial hash, so that of a sequence follows from those of its parts.
    struct Digest {
        std::uint64_t hash = 0;
        std::uint64_t scale = 1;

        [[nodiscard]] Digest then(Digest next) const {
            return {hash * next.scale + next.hash, scale * next.scale};
        }
        [[nodiscard]] Digest times(std::int64_t count) const;
    };

    // Nothing if the prefix ends inside a basic type.
    [[nodiscard]] std::optional<Digest> prefix(std::int64_t bytes) const;
    void extend_outline(const Run &run);

    std::vector<Run> runs_; // none for a basic type
    std::int64_t bytes_ = 0;
    Digest digest_;
    Outline outline_;
};

} // namespace exeunt::check
