#include "pmpi/errors/error_classes.hpp"

#include "engine/engine.hpp"

#include <algorithm>

namespace exeunt::pmpi {
namespace {

constexpr std::string_view see_standard = "Compare the arguments with the function's manual page.";
constexpr std::string_view make_it = "Check that the call which should have made it ran on this "
                                     "rank, and that it was not freed since.";
constexpr std::string_view check_path =
    "Check the path, its permissions and its file system on every node. "
    "A relative path starts at each rank's working directory.";

#define ERROR_CLASS(name, meaning, advice)                                                         \
    ErrorClass {                                                                                   \
        name, #name, meaning, advice                                                               \
    }

constexpr std::array classes = {
    ERROR_CLASS(MPI_ERR_BUFFER, "a buffer is not valid, or the attached one has no room",
                "Give each buffer memory of its own. A buffered send needs MPI_Buffer_attach, with "
                "MPI_BSEND_OVERHEAD more bytes for each message."),
    ERROR_CLASS(
        MPI_ERR_COUNT, "a count is not valid",
        "A count cannot be negative. An int overflows to a negative number at 2^31 elements."),
    ERROR_CLASS(MPI_ERR_TYPE, "a datatype is not valid here", make_it),
    ERROR_CLASS(MPI_ERR_TAG, "a tag is not valid",
                "A tag lies between 0 and the attribute MPI_TAG_UB, which may be as low as 32767. "
                "Only a receive can have MPI_ANY_TAG."),
    ERROR_CLASS(MPI_ERR_COMM, "a communicator is not valid here",
                "A rank that is left out of a new communicator gets MPI_COMM_NULL, and a free sets "
                "the handle to it."),
    ERROR_CLASS(MPI_ERR_RANK, "a rank is not valid",
                "Ranks count from 0, within the communicator or window of the call. Use "
                "MPI_PROC_NULL for a neighbour that does not exist."),
    ERROR_CLASS(MPI_ERR_ROOT, "the root is not valid",
                "The root is a rank of the communicator of the call, and the same on all members."),
    ERROR_CLASS(MPI_ERR_REQUEST, "a request is not valid here",
                "Set a request that is not in use to MPI_REQUEST_NULL. Complete a persistent one "
                "before it is started again."),
    ERROR_CLASS(MPI_ERR_GROUP, "a group is not valid here", make_it),
    ERROR_CLASS(MPI_ERR_OP, "the operator is not valid here",
                "A predefined operator fits only some predefined datatypes. Use one of those, or "
                "make an operator with MPI_Op_create."),
    ERROR_CLASS(
        MPI_ERR_TOPOLOGY,
        "the communicator lacks the topology that the call needs, or the topology does not fit it",
        "Use the communicator that MPI_Cart_create or its like returned. A grid cannot have more "
        "points than there are ranks."),
    ERROR_CLASS(MPI_ERR_DIMS, "the dimensions are not valid",
                "The product of the dimensions must fit the number of ranks."),
    ERROR_CLASS(MPI_ERR_ARG, "an argument is not valid", see_standard),
    ERROR_CLASS(MPI_ERR_TRUNCATE, "the data does not fit the buffer",
                "Give the buffer, and its count, room for all that is sent or packed."),
    ERROR_CLASS(MPI_ERR_IN_STATUS, "one of the requests failed",
                "With MPI_ERRORS_RETURN, the field MPI_ERROR of each status says which and why."),
    ERROR_CLASS(MPI_ERR_OTHER, "the engine gives the cause in its own message", {}),
    ERROR_CLASS(MPI_ERR_UNKNOWN, "the engine gives the cause in its own message", {}),
    ERROR_CLASS(MPI_ERR_INTERN, "the engine failed inside, or ran out of a resource", {}),
    ERROR_CLASS(MPI_ERR_KEYVAL, "the keyval is not valid here", make_it),
    ERROR_CLASS(MPI_ERR_NO_MEM, "the engine could not get the memory",
                "Check the size, and the limits of the job and of shared memory."),
    ERROR_CLASS(MPI_ERR_INFO, "the info is not valid", make_it),
    ERROR_CLASS(MPI_ERR_INFO_KEY, "the key is empty or too long", see_standard),
    ERROR_CLASS(MPI_ERR_INFO_VALUE, "the value is empty or too long", see_standard),
    ERROR_CLASS(MPI_ERR_INFO_NOKEY, "the info has no such key", see_standard),
    ERROR_CLASS(MPI_ERR_SPAWN, "the processes could not be started",
                "Check the program's path, and that the job has slots to spare."),
    ERROR_CLASS(MPI_ERR_PORT, "the port is not open", see_standard),
    ERROR_CLASS(MPI_ERR_SERVICE, "the service is not published", see_standard),
    ERROR_CLASS(MPI_ERR_NAME, "the service is not published", see_standard),
    ERROR_CLASS(MPI_ERR_WIN, "the window is not valid, or could not be made", make_it),
    ERROR_CLASS(MPI_ERR_SIZE, "the size is not valid", see_standard),
    ERROR_CLASS(MPI_ERR_DISP, "the displacement is not valid", see_standard),
    ERROR_CLASS(MPI_ERR_BASE, "the base address is not valid", see_standard),
    ERROR_CLASS(MPI_ERR_ASSERT, "the assertion is not valid for this call", see_standard),
    ERROR_CLASS(MPI_ERR_LOCKTYPE, "the lock type is not valid",
                "Use MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE."),
    ERROR_CLASS(MPI_ERR_RMA_CONFLICT, "accesses to the window conflict",
                "Put a synchronization between them."),
    ERROR_CLASS(MPI_ERR_RMA_SYNC, "the call does not fit the epochs that are open",
                "An access needs an epoch on its target, from MPI_Win_fence, MPI_Win_lock or "
                "MPI_Win_start. Close each epoch once, before the next."),
    ERROR_CLASS(
        MPI_ERR_RMA_RANGE, "the access lies outside the target's memory",
        "A displacement counts in the target's disp_unit, and a window's size is in bytes."),
    ERROR_CLASS(MPI_ERR_RMA_ATTACH, "the memory cannot be attached", see_standard),
    ERROR_CLASS(MPI_ERR_RMA_SHARED, "the memory cannot be shared",
                "Use a communicator from MPI_Comm_split_type with MPI_COMM_TYPE_SHARED."),
    ERROR_CLASS(MPI_ERR_RMA_FLAVOR, "the window is not of the flavor that the call needs",
                see_standard),
    ERROR_CLASS(MPI_ERR_FILE, "the file handle is not valid",
                "MPI_File_open returns its errors by default, so check its result."),
    ERROR_CLASS(MPI_ERR_NOT_SAME, "the members passed different arguments", see_standard),
    ERROR_CLASS(MPI_ERR_AMODE, "the access mode is not valid",
                "Give exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR. The first "
                "cannot go with MPI_MODE_CREATE."),
    ERROR_CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "the engine lacks that data representation",
                "Use \"native\"."),
    ERROR_CLASS(MPI_ERR_UNSUPPORTED_OPERATION,
                "the engine or the file does not support the operation", {}),
    ERROR_CLASS(MPI_ERR_NO_SUCH_FILE, "the file, or its folder, does not exist", check_path),
    ERROR_CLASS(MPI_ERR_FILE_EXISTS, "the file exists already",
                "Delete it first, or leave out MPI_MODE_EXCL."),
    ERROR_CLASS(MPI_ERR_BAD_FILE, "the file name is not valid", check_path),
    ERROR_CLASS(MPI_ERR_ACCESS, "the file's permissions or access mode forbid it",
                "Check the file's permissions, and the mode that MPI_File_open was given."),
    ERROR_CLASS(MPI_ERR_READ_ONLY, "the file or its file system is read-only",
                "Open the file with MPI_MODE_WRONLY or MPI_MODE_RDWR, where it can be written."),
    ERROR_CLASS(MPI_ERR_NO_SPACE, "the file system is full", check_path),
    ERROR_CLASS(MPI_ERR_QUOTA, "the quota is used up", check_path),
    ERROR_CLASS(MPI_ERR_FILE_IN_USE, "a process has the file open",
                "Close it on every rank first."),
    ERROR_CLASS(MPI_ERR_IO, "the file system reported an error", check_path),
};

} // namespace

ErrorClass class_of(int code) {
    int value = code;
    if (!engine::error_codes_are_classes) engine::api.Error_class(code, &value);
    const auto *found = std::ranges::find(classes, value, &ErrorClass::value);
    return found != classes.end()
               ? *found
               : ErrorClass{value, {}, "the engine gives the cause in its own message", {}};
}

} // namespace exeunt::pmpi
