// UCX, loaded at run time. After the engine's init, dlopen finds the engine's own copy, whatever
// its version; linking one would force it on the engine and on every child process.
#pragma once

#include <ucp/api/ucp.h>

namespace exeunt::watch::agent {

// clang-format off
#define EXEUNT_UCX_FUNCTIONS(each) \
    each(ucp_config_read) each(ucp_config_modify) \
    each(ucp_config_release) each(ucp_init_version) \
    each(ucp_cleanup) each(ucp_worker_create) \
    each(ucp_worker_destroy) each(ucp_worker_get_address) \
    each(ucp_worker_release_address) each(ucp_worker_get_efd) \
    each(ucp_worker_arm) each(ucp_worker_signal) \
    each(ucp_worker_progress) each(ucp_worker_set_am_recv_handler) \
    each(ucp_ep_flush_nbx) each(ucp_ep_create) \
    each(ucp_ep_close_nbx) each(ucp_am_send_nbx) \
    each(ucp_request_check_status) each(ucp_request_free) \
    each(ucs_status_string)
// clang-format on

struct Ucx {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define EXEUNT_UCX_POINTER(name) decltype(&::name) name;
    EXEUNT_UCX_FUNCTIONS(EXEUNT_UCX_POINTER)
#undef EXEUNT_UCX_POINTER

    // Throws std::runtime_error unless the status is UCS_OK.
    void check(ucs_status_t status, const char *what) const;
};

// Throws std::runtime_error. UCX is never unloaded.
const Ucx &load_ucx();

// While it lives, UCX logs nothing from the calling thread. The engine's messages are untouched.
class QuietUcx {
public:
    QuietUcx();
    QuietUcx(const QuietUcx &) = delete;
    QuietUcx &operator=(const QuietUcx &) = delete;
    ~QuietUcx();

private:
    bool was_quiet_;
};

} // namespace exeunt::watch::agent
