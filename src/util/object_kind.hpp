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
    keyval,
    request,
    message
};

// Of those that the registry keeps. The watch has the records of requests and matched messages.
constexpr std::size_t kind_count = 9;

constexpr auto nouns = std::to_array<std::string_view>(
    {"communicator", "window", "datatype", "file", "operator", "group", "info", "error handler",
     "keyval", "request", "message"});

constexpr std::string_view noun(Kind kind) {
    return nouns.at(static_cast<std::size_t>(kind));
}

} // namespace exeunt
