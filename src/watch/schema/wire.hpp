// A compact binary form for plain structs. A struct's one `fields` function serves both directions.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace exeunt::watch::wire {

// Names are std::string_view fields. They are kept for the life of the process, so both their
// length and their number are bounded. Past the number, a new name reads as `unknown_name`.
constexpr std::size_t longest_name = 64;
constexpr std::size_t most_names = 4096;
constexpr std::string_view unknown_name = "(unknown)";

std::string_view intern(std::string_view name);

// Specialized for each struct with `static void of(auto &io, auto &value)`.
template <class Struct>
struct Fields;

// Specialized for each enum with its `last` value.
template <class Enum>
struct Range;

class Writer {
public:
    void operator()(const auto &...values) { (put(values), ...); }
    std::string take() { return std::move(bytes_); }

private:
    void number(std::uint64_t value);
    void put(const std::string &text);
    void put(const std::string_view &name);

    template <class Item>
    void put(const std::vector<Item> &items) {
        number(items.size());
        for (const Item &item : items) put(item);
    }

    template <class Value>
    void put(const Value &value) {
        if constexpr (std::signed_integral<Value>) {
            const auto doubled = static_cast<std::uint64_t>(value) << 1;
            number(value < 0 ? ~doubled : doubled);
        } else if constexpr (std::unsigned_integral<Value> || std::is_enum_v<Value>) {
            number(static_cast<std::uint64_t>(value));
        } else {
            Fields<Value>::of(*this, value);
        }
    }

    std::string bytes_;
    std::unordered_map<std::string_view, std::size_t> names_; // each is spelled out once
};

// After the first fault it reads only zeros, so a refusal is quick.
class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}
    void operator()(auto &...values) { (get(values), ...); }
    [[nodiscard]] bool finished() const { return sound_ && rest_.empty(); }

private:
    std::uint64_t number(std::uint64_t most = UINT64_MAX);
    std::size_t count();
    std::string_view text();
    std::uint64_t fail();
    void get(std::string &value) { value = text(); }
    void get(std::string_view &name);

    // Memory is taken as items are read, never on the word of the count.
    template <class Item>
    void get(std::vector<Item> &items) {
        for (std::size_t left = count(); left > 0 && sound_; left--) get(items.emplace_back());
    }

    template <class Value>
    void get(Value &value) {
        if constexpr (std::signed_integral<Value>) {
            const std::uint64_t bits = number(std::make_unsigned_t<Value>(-1));
            value = static_cast<Value>((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
        } else if constexpr (std::unsigned_integral<Value>) {
            value = static_cast<Value>(number(static_cast<Value>(-1)));
        } else if constexpr (std::is_enum_v<Value>) {
            value = static_cast<Value>(number(static_cast<std::uint64_t>(Range<Value>::last)));
        } else {
            Fields<Value>::of(*this, value);
        }
    }

    std::string_view rest_;
    bool sound_ = true;
    std::vector<std::string_view> names_;
};

} // namespace exeunt::watch::wire
