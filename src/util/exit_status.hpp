// The exit statuses that Exeunt itself gives. Users' scripts depend on them.
#pragma once

namespace exeunt::exit_status {

constexpr int hang = 86;   // the watch ended the job
constexpr int strict = 87; // EXEUNT_STRICT=on, and there was a warning or a leak
constexpr int check = 88;  // EXEUNT_CHECK=on, and a check found a fault

} // namespace exeunt::exit_status
