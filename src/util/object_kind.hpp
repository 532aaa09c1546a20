// The kinds of MPI object that have a life to track.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace exeunt {

enum class Kind : std::uint8_t {
    comm,
    window,
    datatype,
    file,
    op,
    group,
    info,
    errhandler,
    keyval
};

constexpr std::size_t kind_count = 9;

constexpr std::string_view noun(Kind kind) {
    constexpr std::array<std::string_view, kind_count> nouns = {
        "communicator", "window", "datatype",      "file",  "operator",
        "group",        "info",   "error handler", "keyval"};
    return nouns.at(static_cast<std::size_t>(kind));
}

} // namespace exeunt
