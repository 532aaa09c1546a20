// A descriptor that Exeunt keeps open beside the program's own.
#pragma once

#include <sys/types.h>
#include <utility>

namespace exeunt {

class Descriptor {
public:
    Descriptor() = default;
    // Takes over a descriptor that is close-on-exec. It is empty if that is -1, or cannot be kept.
    explicit Descriptor(int number);
    Descriptor(Descriptor &&other) noexcept { *this = std::move(other); }
    Descriptor &operator=(Descriptor &&other) noexcept {
        std::swap(number_, other.number_);
        std::swap(file_, other.file_);
        return *this;
    }
    ~Descriptor() { close(); }

    // False too if the program has closed it, and perhaps opened a file under its number.
    explicit operator bool() const;
    [[nodiscard]] int number() const { return number_; }

    // Takes no lock, so a forked child may call it.
    void close();

private:
    int number_ = -1;
    std::pair<dev_t, ino_t> file_{};
};

} // namespace exeunt
