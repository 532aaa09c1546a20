// The binary form of whatever one process sends to another. It takes integers, enums, durations,
// strings, vectors, optionals, variants and plain structs of these. The compiler finds the fields,
// so a new field or enumerator needs no line here, and changes the version by itself.
#pragma once

#include "util/assert.hpp"
#include "util/hash.hpp"
#include "util/reflect.hpp"

#include <chrono>
#include <concepts>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace exeunt::watch::wire {

// Names are std::string_view fields. They are kept for the life of the process, so both their
// length and their number are bounded. Past the number, a new name reads as `unknown_name`.
constexpr std::size_t longest_name = 64;
constexpr std::size_t most_names = 4096;
constexpr std::string_view unknown_name = "(unknown)";

std::string_view intern(std::string_view name);

template <class... Fields>
std::variant<Fields...> *as_variant(Fields &...fields);

// A hash of the types that make up a value, in their order. The pointer only names the type.
template <class Value>
constexpr std::uint64_t shape_of(Value * /*type*/);

template <class... Parts>
constexpr std::uint64_t shape_of(std::variant<Parts...> * /*type*/) {
    std::uint64_t shape = 0;
    ((shape = mix(shape, wire::shape_of(static_cast<Parts *>(nullptr)))), ...);
    return shape;
}

template <class Value>
constexpr std::uint64_t shape_of(Value * /*type*/) {
    constexpr auto list = [](auto &...fields) { return decltype(as_variant(fields...)){}; };
    if constexpr (std::is_enum_v<Value>)
        return mix(1, reflect::enumerator_count<Value>());
    else if constexpr (std::is_aggregate_v<Value>)
        return wire::shape_of(decltype(reflect::visit_fields(std::declval<Value &>(), list)){});
    else if constexpr (requires { typename Value::value_type; })
        return mix(2, wire::shape_of(static_cast<typename Value::value_type *>(nullptr)));
    else
        return mix(3, sizeof(Value));
}

// A hash of the release of Exeunt.
std::uint64_t release();

template <class Value>
std::uint32_t version_of() {
    constexpr std::uint64_t shape = shape_of(static_cast<Value *>(nullptr));
    return static_cast<std::uint32_t>(mix(release(), shape));
}

class Writer {
public:
    void operator()(const auto &...values) { (put(values), ...); }
    std::string take() { return std::move(bytes_); }

private:
    void number(std::uint64_t value);
    void put(const std::string &text);
    void put(const std::string_view &name);

    template <class Count, class Period>
    void put(const std::chrono::duration<Count, Period> &time) {
        put(time.count());
    }

    template <class Item>
    void put(const std::vector<Item> &items) {
        number(items.size());
        for (const Item &item : items) put(item);
    }

    template <class Item>
    void put(const std::optional<Item> &item) {
        put(item.has_value());
        if (item) put(*item);
    }

    template <class... Choices>
    void put(const std::variant<Choices...> &choice) {
        number(choice.index());
        std::visit(*this, choice);
    }

    template <class Value>
    void put(const Value &value) {
        if constexpr (std::signed_integral<Value>) {
            const auto doubled = static_cast<std::uint64_t>(value) << 1;
            number(value < 0 ? ~doubled : doubled);
        } else if constexpr (std::unsigned_integral<Value>) {
            number(value);
        } else if constexpr (std::is_enum_v<Value>) {
            EXEUNT_ASSERT(static_cast<std::size_t>(value) < reflect::enumerator_count<Value>());
            number(static_cast<std::uint64_t>(value));
        } else {
            reflect::visit_fields(value, *this);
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

    template <class Count, class Period>
    void get(std::chrono::duration<Count, Period> &time) {
        Count ticks = 0;
        get(ticks);
        time = std::chrono::duration<Count, Period>(ticks);
    }

    // Memory is taken as items are read, since the count may be false.
    template <class Item>
    void get(std::vector<Item> &items) {
        items.clear();
        for (std::size_t left = count(); left > 0 && sound_; left--) get(items.emplace_back());
    }

    template <class Item>
    void get(std::optional<Item> &item) {
        number(1) != 0 ? get(item.emplace()) : item.reset();
    }

    template <class... Choices>
    void get(std::variant<Choices...> &choice) {
        std::uint64_t left = number(sizeof...(Choices) - 1);
        ((left-- == 0 ? get(choice.template emplace<Choices>()) : void()), ...);
    }

    template <class Value>
    void get(Value &value) {
        if constexpr (std::signed_integral<Value>) {
            const std::uint64_t bits = number(std::make_unsigned_t<Value>(-1));
            value = static_cast<Value>((bits & 1) != 0 ? ~(bits >> 1) : bits >> 1);
        } else if constexpr (std::unsigned_integral<Value>) {
            value = static_cast<Value>(number(static_cast<Value>(-1)));
        } else if constexpr (std::is_enum_v<Value>) {
            value = static_cast<Value>(number(reflect::enumerator_count<Value>() - 1));
        } else {
            reflect::visit_fields(value, *this);
        }
    }

    std::string_view rest_;
    bool sound_ = true;
    std::vector<std::string_view> names_;
};

template <class Value>
std::string encode(const Value &value) {
    Writer writer;
    writer(version_of<Value>(), value);
    return writer.take();
}

// Returns nothing if the bytes are malformed, or are of another type or version.
template <class Value>
std::optional<Value> decode(std::string_view bytes) {
    Reader reader(bytes);
    std::uint32_t version = 0;
    reader(version);
    if (version != version_of<Value>()) return std::nullopt;
    Value value{};
    reader(value);
    if (!reader.finished()) return std::nullopt;
    return value;
}

} // namespace exeunt::watch::wire
