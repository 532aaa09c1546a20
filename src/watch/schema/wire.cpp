#include "watch/schema/wire.hpp"

#include "config.h"

#include <mutex>
#include <set>

namespace exeunt::watch::wire {

namespace {

// Numbers go seven bits a byte, lowest first, with the top bit set on all but the last.
constexpr unsigned digit_bits = 7;
constexpr std::uint64_t more = 1U << digit_bits;

// Add one when, between two releases, the meaning of a message changes and its types do not.
constexpr std::uint64_t revision = 1;

} // namespace

std::uint64_t release() {
    constexpr std::uint64_t hash = mix(hash_text(PACKAGE_VERSION), revision);
    return hash;
}

std::string_view intern(std::string_view name) {
    struct Table {
        std::mutex lock;
        std::set<std::string, std::less<>> names;
    };
    static auto *const table = new Table;
    const std::scoped_lock held(table->lock);
    if (const auto known = table->names.find(name); known != table->names.end()) return *known;
    return table->names.size() < most_names ? *table->names.emplace(name).first : unknown_name;
}

void Writer::number(std::uint64_t value) {
    for (; value >= more; value >>= digit_bits) bytes_ += static_cast<char>(value | more);
    bytes_ += static_cast<char>(value);
}

void Writer::put(const std::string &text) {
    number(text.size());
    bytes_ += text;
}

void Writer::put(const std::string_view &name) {
    const auto [entry, is_new] = names_.try_emplace(name, names_.size());
    number(entry->second);
    if (is_new) put(std::string(name.substr(0, longest_name)));
}

std::uint64_t Reader::fail() {
    sound_ = false;
    rest_ = {};
    return 0;
}

std::uint64_t Reader::number(std::uint64_t most) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += digit_bits) {
        const std::uint64_t byte = static_cast<unsigned char>(rest_.front());
        rest_.remove_prefix(1);
        value |= (byte & (more - 1)) << shift;
        if (byte < more) return value <= most ? value : fail();
    }
    return fail();
}

// Every item takes at least one byte.
std::size_t Reader::count() {
    const std::uint64_t items = number();
    return items <= rest_.size() ? items : fail();
}

std::string_view Reader::text() {
    const std::size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
}

void Reader::get(std::string_view &name) {
    const std::uint64_t index = number(names_.size());
    if (index == names_.size()) {
        const std::string_view spelled = text();
        if (spelled.size() > longest_name) fail();
        if (!sound_) return;
        names_.push_back(intern(spelled));
    }
    name = names_[index];
}

} // namespace exeunt::watch::wire
