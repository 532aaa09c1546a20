// The fields of a plain struct and the range of an enum, found by the compiler.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace exeunt::reflect {

struct AnyField {
    template <class Field>
    operator Field() const; // NOLINT(google-explicit-constructor)
};

// An aggregate accepts no more initializers than it has fields.
template <class Struct, class... Fields>
constexpr std::size_t field_count() {
    if constexpr (requires { Struct{Fields{}..., AnyField{}}; })
        return field_count<Struct, Fields..., AnyField>();
    else
        return sizeof...(Fields);
}

// Calls `visit` once, with all the fields. C++20 cannot bind a pack, so each count has a line.
template <class Struct>
constexpr auto visit_fields(Struct &value, auto &&visit) {
    constexpr std::size_t fields = field_count<std::remove_const_t<Struct>>();
    static_assert(fields >= 1 && fields <= 24, "nest a struct, or add a line below");
#define EXEUNT_FIELDS(count, ...)                                                                  \
    if constexpr (fields == (count)) {                                                             \
        auto &[__VA_ARGS__] = value;                                                               \
        return visit(__VA_ARGS__);                                                                 \
    }
    EXEUNT_FIELDS(1, a)
    EXEUNT_FIELDS(2, a, b)
    EXEUNT_FIELDS(3, a, b, c)
    EXEUNT_FIELDS(4, a, b, c, d)
    EXEUNT_FIELDS(5, a, b, c, d, e)
    EXEUNT_FIELDS(6, a, b, c, d, e, f)
    EXEUNT_FIELDS(7, a, b, c, d, e, f, g)
    EXEUNT_FIELDS(8, a, b, c, d, e, f, g, h)
    EXEUNT_FIELDS(9, a, b, c, d, e, f, g, h, i)
    EXEUNT_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
    EXEUNT_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
    EXEUNT_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    EXEUNT_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    EXEUNT_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    EXEUNT_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    EXEUNT_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    EXEUNT_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    EXEUNT_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    EXEUNT_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    EXEUNT_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
    EXEUNT_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
    EXEUNT_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
    EXEUNT_FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
    EXEUNT_FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
#undef EXEUNT_FIELDS
}

// GCC and Clang spell an enumerator by its name, and any other value as a cast such as "(Kind)9".
template <auto value>
constexpr bool is_enumerator() {
    const std::string_view spelled = static_cast<const char *>(__PRETTY_FUNCTION__);
    return spelled[spelled.find_last_not_of("0123456789]")] != ')';
}

// For a scoped enum whose values run from zero without a gap.
template <class Enum, std::size_t known = 0>
constexpr std::size_t enumerator_count() {
    if constexpr (is_enumerator<static_cast<Enum>(known)>())
        return enumerator_count<Enum, known + 1>();
    else
        return known;
}

} // namespace exeunt::reflect
