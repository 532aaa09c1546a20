// Objects that the program has given up, until a collect frees them.
#pragma once

#include "objects/object.hpp"

#include <vector>

namespace exeunt::lifecycle {

struct Release {
    objects::Reference object;
    Site site;
    void (*reclaim)(void *data) = nullptr; // once a window's memory is no longer exposed
    void *data = nullptr;
};

// Any thread may push, at any thread level, without waiting for another.
class ReleaseQueue {
public:
    // False once it is closed.
    bool push(const Release &release);

    [[nodiscard]] bool empty() const {
        const Node *head = head_.load(std::memory_order_relaxed);
        return head == nullptr || head == closed();
    }

    // Oldest first. Each release goes to one taker, which pushes back what it cannot free.
    std::vector<Release> take();
    std::vector<Release> take_and_close();
    void reopen();

private:
    struct Node {
        Release release;
        Node *next = nullptr;
    };

    [[nodiscard]] Node *closed() const {
        return reinterpret_cast<Node *>(const_cast<ReleaseQueue *>(this));
    }
    std::vector<Release> unlink(Node *replacement);

    std::atomic<Node *> head_{nullptr};
};

// Datatypes need no other rank. Communicators, windows and files wait for all their members.
inline constinit ReleaseQueue released_datatypes;
inline constinit ReleaseQueue released_collectively;

} // namespace exeunt::lifecycle
