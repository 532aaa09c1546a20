#include "check/data/signature.hpp"

#include "check/data/layout.hpp"
#include "util/hash.hpp"

#include <algorithm>

namespace exeunt::check {

bool Contents::differs_from(const Contents &other) const {
    return !outline.is_opaque && !other.outline.is_opaque &&
           (bytes != other.bytes || hash != other.hash);
}

std::string Contents::text() const {
    const std::string number = std::to_string(count) + " ";
    if (!outline.is_derived) return number + std::string(basic_type(outline.types[0]).name);
    std::string runs;
    for (std::size_t run = 0; run < Outline::most_runs && outline.counts.at(run) > 0; run++)
        runs += (run == 0 ? "" : ", ") + std::to_string(outline.counts.at(run)) + " " +
                std::string(basic_type(outline.types.at(run)).name);
    return number + "of a derived datatype {" + runs + (outline.goes_on ? ", ...}" : "}");
}

Signature::Digest Signature::Digest::times(std::int64_t count) const {
    Digest total;
    for (Digest power = *this; count > 0; count /= 2, power = power.then(power))
        if (count % 2 != 0) total = total.then(power);
    return total;
}

Signature::Signature(BasicIndex type, std::int64_t bytes)
    : bytes_(bytes), digest_{mix(hash_text(basic_type(type).representation(bytes)), bytes) | 1,
                             golden_ratio},
      outline_{.counts = {1},
               .types = {type},
               .has_bytes = basic_type(type).group == TypeGroup::byte,
               .is_opaque = basic_type(type).group == TypeGroup::unknown} {}

Signature::Signature(const std::vector<Run> &runs, BasicIndex pair) {
    outline_.is_derived = true;
    for (const Run &run : runs) {
        if (run.count <= 0 || run.part->bytes_ == 0) continue;
        runs_.push_back(run);
        bytes_ = displaced(bytes_, run.count, run.part->bytes_);
        digest_ = digest_.then(run.part->digest_.times(run.count));
        outline_.has_bytes |= run.part->outline_.has_bytes;
        outline_.is_opaque |= run.part->outline_.is_opaque;
        extend_outline(run);
    }
    if (pair != 0) outline_ = {.counts = {1}, .types = {pair}, .is_opaque = outline_.is_opaque};
}

void Signature::extend_outline(const Run &run) {
    const auto append = [this](BasicIndex type, std::int64_t count) {
        std::size_t place = std::ranges::find(outline_.counts, 0U) - outline_.counts.begin();
        if (place > 0 && outline_.types.at(place - 1) == type) place--;
        if (place == Outline::most_runs) outline_.goes_on = true;
        if (outline_.goes_on) return;
        const std::int64_t total = displaced(outline_.counts.at(place), 1, count);
        outline_.goes_on = total > UINT32_MAX;
        outline_.types.at(place) = type;
        outline_.counts.at(place) = std::min<std::int64_t>(total, UINT32_MAX);
    };
    const Outline &part = run.part->outline_;
    if (part.counts[1] == 0 && !part.goes_on)
        return append(part.types[0], displaced(0, run.count, part.counts[0]));
    for (std::int64_t copy = 0; copy < run.count && !outline_.goes_on; copy++) {
        for (std::size_t each = 0; each < Outline::most_runs && part.counts.at(each) > 0; each++)
            append(part.types.at(each), part.counts.at(each));
        outline_.goes_on |= part.goes_on;
    }
}

Contents Signature::times(std::int64_t count) const {
    return {count, displaced(0, count, bytes_), bytes_ == 0 ? 0 : digest_.times(count).hash,
            outline_};
}

std::optional<Signature::Digest> Signature::prefix(std::int64_t bytes) const {
    Digest digest = digest_.times(bytes / bytes_);
    bytes %= bytes_;
    if (bytes == 0) return digest;
    for (const Run &run : runs_) {
        const std::int64_t taken = std::min(bytes, run.count * run.part->bytes_);
        const std::optional<Digest> part = run.part->prefix(taken);
        if (!part) break;
        digest = digest.then(*part);
        if ((bytes -= taken) == 0) return digest;
    }
    return std::nullopt;
}

bool Signature::refuses(const Contents &message) const {
    if (outline_.is_opaque || message.outline.is_opaque || message.bytes <= 0 || bytes_ <= 0)
        return false;
    const std::optional<Digest> own = prefix(message.bytes);
    return !own || own->hash != message.hash;
}

} // namespace exeunt::check
