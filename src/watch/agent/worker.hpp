// The watch's threads: a fault in one switches the watch off.
#pragma once

#include "util/process/worker_thread.hpp"
#include "watch/agent/messages.hpp"

#include <functional>

namespace exeunt::watch::agent {

using OnFault = std::function<void(const char *what)>;

// Throws std::system_error if no thread can be had.
WorkerThread start_worker(const char *name, std::function<void()> work, OnFault on_fault);

Time steady_time();

} // namespace exeunt::watch::agent
