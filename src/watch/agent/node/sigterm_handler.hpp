// Puts off a rank's death by SIGTERM until the job has said where its ranks are. The handler is
// installed only while the job stands still, and only where the signal would kill the process.
#pragma once

#include "watch/agent/node/node_shm.hpp"

namespace exeunt::watch::agent {

// It belongs to the responder's thread.
class SigtermHandler {
public:
    explicit SigtermHandler(Header &header) : header_(header) {}
    SigtermHandler(const SigtermHandler &) = delete;
    SigtermHandler &operator=(const SigtermHandler &) = delete;
    ~SigtermHandler() { set(false); }

    // Installs or removes the handler, as Header::catches_sigterm says.
    void update() { set(header_.catches_sigterm); }

private:
    void set(bool wanted);

    Header &header_;
    bool wanted_ = false;
};

} // namespace exeunt::watch::agent
