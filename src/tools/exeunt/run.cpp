#include "tools/exeunt/commands.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace exeunt::tool {

// The helper shares its code with mpiexec, and knows where the libraries were installed.
void run(char **arguments) {
    const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
    std::string helper = (self.parent_path() / "../libexec/exeunt/run").lexically_normal();
    arguments[0] = helper.data();
    execv(helper.c_str(), arguments);
    throw std::system_error(errno, std::generic_category(), "cannot run " + helper);
}

} // namespace exeunt::tool
