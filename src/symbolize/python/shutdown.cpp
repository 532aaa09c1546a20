#include "symbolize/python/shutdown.hpp"

#include "symbolize/python/interpreter.hpp"
#include "util/relaxed.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <dlfcn.h>
#include <poll.h>
#include <unistd.h>

namespace exeunt::symbolize::python {

namespace {

constexpr std::size_t longest_message = 200;
constexpr int most_links = 1024; // of a list that may change while it is read

constinit Relaxed<Address> sys_dictionary;
constinit std::atomic<const Exception *> exception_at_exit{nullptr};

// The innermost line of the user's own in its traceback.
SourceFrame origin_of(Address exception) {
    constexpr Address traceback_at = 40;
    constexpr Address frame_data_at = 24;
    struct Traceback {
        Address references, type, next, frame;
        int byte_offset;
    };
    std::vector<SourceFrame> frames;
    Address next = peek(exception + traceback_at);
    for (int left = most_links; next != 0 && left > 0; left--) {
        const auto traceback = peek<Traceback>(next);
        if (const auto position =
                position_in(code_of(peek(traceback.frame + frame_data_at)), traceback.byte_offset))
            frames.insert(frames.begin(), position->frame);
        next = traceback.next;
    }
    return frames.empty() ? SourceFrame{} : frames[users_frame(frames)];
}

// Only the interpreter can format a message, so the first argument that is text stands in.
Exception read_exception(Address exception, Exception::State state) {
    constexpr Address arguments_at = 24;
    Exception read = {state, type_name_of(exception)};
    if (read.type.empty() || read.type == "NoneType") return {};
    for (const Address argument : items_of(peek(exception + arguments_at)))
        if (read.message.empty()) read.message = text_of(argument, longest_message);
    read.at = origin_of(exception);
    return read;
}

// A function of the stable ABI. Only the two callbacks use this, and they hold the GIL.
template <class Result = void *, class... Arguments>
Result call(const char *name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

void *at_exit(void * /*self*/, void * /*no_arguments*/) {
    if (void *last = call("PySys_GetObject", "last_value")) {
        auto *exception =
            new Exception(read_exception(address_of(last), Exception::State::uncaught));
        void *message = call("PyObject_Str", last);
        exception->message = text_of(address_of(message), longest_message);
        call<void>("Py_DecRef", message);
        call<void>("PyErr_Clear");
        exception_at_exit = exception;
    }
    return call("PyLong_FromLong", 0L);
}

int add_exit_handler(void * /*unused*/) {
    // As PyMethodDef, with METH_NOARGS.
    static constinit struct {
        const char *name = "exeunt_at_exit";
        void *(*function)(void *, void *) = at_exit;
        int flags = 4;
        const char *documentation = nullptr;
    } method;
    void *const none = nullptr;
    void *sys = call("PyImport_ImportModule", "sys");
    void *atexit = sys == nullptr ? none : call("PyImport_ImportModule", "atexit");
    void *add = atexit == nullptr ? none : call("PyObject_GetAttrString", atexit, "register");
    void *handler = add == nullptr ? none : call("PyCFunction_NewEx", &method, none, none);
    void *result = handler == nullptr ? none : call("PyObject_CallOneArg", add, handler);
    if (sys != nullptr) sys_dictionary = address_of(call("PyModule_GetDict", sys));
    for (void *object : {result, handler, add, atexit, sys}) call<void>("Py_DecRef", object);
    call<void>("PyErr_Clear");
    return 0;
}

// A reader that has stopped must not hold up the end of the job.
void write_without_waiting(int descriptor, std::string_view text) {
    constexpr int patience_ms = 100;
    for (pollfd ready = {descriptor, POLLOUT, 0};
         !text.empty() && poll(&ready, 1, patience_ms) == 1;) {
        const ssize_t written =
            write(descriptor, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
        if (written <= 0) return;
        text.remove_prefix(written);
    }
}

// A text stream holds back a list of strings, and the binary stream below it a buffer. The
// offsets are those of Modules/_io. Where the sizes do not add up, nothing is written.
void write_out(Address stream, int descriptor) {
    constexpr Address binary_at = 32;
    constexpr Address pending_at = 136;
    constexpr Address pending_size_at = 144;
    constexpr Address descriptor_at = 16;
    constexpr std::int64_t largest_buffer = 1 << 24;
    struct Buffered {
        Address references, type, raw;
        std::array<int, 6> flags;
        std::int64_t absolute_position;
        Address buffer;
        std::int64_t position, raw_position, read_end, write_begin, write_end;
        Address lock, lock_owner;
        std::int64_t size;
    };
    const Address binary = peek(stream + binary_at);
    const auto buffered = peek<Buffered>(binary);
    if (type_name_of(stream) != "_io.TextIOWrapper" ||
        type_name_of(binary) != "_io.BufferedWriter" ||
        peek<int>(buffered.raw + descriptor_at) != descriptor || buffered.lock_owner != 0 ||
        buffered.write_begin < 0 || buffered.write_end > buffered.size ||
        buffered.size > largest_buffer)
        return;
    if (buffered.write_end > buffered.write_begin)
        write_without_waiting(descriptor, peek_bytes(buffered.buffer + buffered.write_begin,
                                                     buffered.write_end - buffered.write_begin));
    const Address pending = peek(stream + pending_at);
    std::string text = text_of(pending, largest_buffer);
    for (const Address part : items_of(pending)) text += text_of(part, largest_buffer);
    if (text.size() == peek(stream + pending_size_at)) write_without_waiting(descriptor, text);
}

} // namespace

void prepare_for_shutdown() {
    if (found()->is_initialized() != 0) // this one function needs no GIL
        call<int>("Py_AddPendingCall", add_exit_handler, static_cast<void *>(nullptr));
}

Exception exception_of(int thread_id, std::span<const SourceFrame> frames) {
    const bool is_main = thread_id == getpid();
    if (is_main && exception_at_exit != nullptr) return *exception_at_exit;
    const Address state = thread_state_of(thread_id);
    if (state == 0) return {};
    // Each running generator adds an item: an exception or None, and then the previous item.
    Address item = peek(state + found()->layout.thread_exception);
    for (int left = most_links; item != 0 && left > 0; left--, item = peek(item + sizeof(Address)))
        if (Exception handled = read_exception(peek(item), Exception::State::handled);
            !handled.type.empty())
            return handled;
    // A later atexit handler runs before ours. While a module runs, the last exception is an old
    // one.
    const auto runs_module = [](const SourceFrame &frame) { return frame.function == "<module>"; };
    if (!is_main || std::ranges::any_of(frames, runs_module)) return {};
    return read_exception(value_in(sys_dictionary, "last_value"), Exception::State::uncaught);
}

void write_buffered_output() {
    static constinit std::atomic<bool> is_written{false};
    if (found() == nullptr || found()->is_initialized() == 0 || is_written.exchange(true)) return;
    write_out(value_in(sys_dictionary, "__stdout__"), STDOUT_FILENO);
    write_out(value_in(sys_dictionary, "__stderr__"), STDERR_FILENO);
}

} // namespace exeunt::symbolize::python
