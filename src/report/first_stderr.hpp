// The stderr that the job began with. A test runner points stderr at a file that nobody reads once
// the job has been ended, so reports go to both.
#pragma once

namespace exeunt::report {

// When the core is loaded. It only notes which file that is.
void note_first_stderr() noexcept;

// When MPI starts. It keeps a descriptor for that file, if the process still has one, so a stream
// that the program has opened itself is never held open. No child inherits the descriptor.
void keep_first_stderr();

// That descriptor; -1 if there is none, or if stderr is still the same file.
int first_stderr_if_redirected() noexcept;

} // namespace exeunt::report
