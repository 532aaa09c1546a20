// The words for a call's stack. Frames that are not the user's own are folded.
#pragma once

#include "report/report.hpp"

#include <span>
#include <string>

namespace exeunt::report {

// "step at solver.c:88, ..., solve, main at main.c:9", for frames that start with the innermost.
// About `most` of them are shown, and all if that is the largest size.
std::string folded_frames(std::span<const symbolize::SourceFrame> frames, std::size_t most);

// "through ...": the frames between the user's line and MPI. Empty if none is worth showing.
std::string library_frames_text(const BlockedCall &call, std::size_t most);

// "ValueError (no cells) at mesh.py:12"
std::string exception_text(const symbolize::Exception &exception);

// "while std::out_of_range unwinds the stack". Empty if there is no exception.
std::string exception_note(const symbolize::Exception &exception);

// Said once in a report that has no line for the user's own code.
inline constexpr std::string_view how_to_get_lines =
    "For file names and lines, compile with -g, or install the program's debug files.";

} // namespace exeunt::report
