#include "util/process/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace exeunt {

Descriptor::Descriptor(int number) : number_(number) {
    // If the program has closed stdout or stderr, what it prints must not land in our file.
    if (number >= 0 && number <= STDERR_FILENO) {
        number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        ::close(number);
    }
    struct stat file {};
    if (number_ >= 0 && fstat(number_, &file) == 0) file_ = {file.st_dev, file.st_ino};
}

Descriptor::operator bool() const {
    struct stat file {};
    return number_ >= 0 && fstat(number_, &file) == 0 &&
           file_ == std::pair(file.st_dev, file.st_ino);
}

void Descriptor::close() {
    if (*this) ::close(number_);
    number_ = -1;
}

} // namespace exeunt
