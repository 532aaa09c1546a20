// The private entry points through which MPICH's Fortran and C++ bindings reach attributes.
#include "pmpi/attr/attributes.hpp"

namespace exeunt::pmpi {
namespace {

using attr::Flavor;
using attr::Value;
using engine::symbol;

// MPICH's MPIR_Attr_type.
constexpr int pointer_type = 0;
constexpr int address_kind_type = 1;
constexpr int integer_type = 3;

Flavor flavor_of(int type) {
    return type == integer_type        ? Flavor::integer
           : type == address_kind_type ? Flavor::address_kind
                                       : Flavor::pointer;
}

int type_of(Flavor flavor) {
    return flavor == Flavor::integer        ? integer_type
           : flavor == Flavor::address_kind ? address_kind_type
                                            : pointer_type;
}

// MPICH passes every flavor in a pointer's bits.
Value value_of(void *bits, Flavor flavor) {
    Value value = Value::from_c(bits);
    value.flavor = flavor;
    return value;
}

void *bits_of(std::intptr_t number) {
    return from_handle<void *>(number);
}

int copy_through_proxy(const attr::Keyval &keyval, Handle owner, const Value &from, Value &to,
                       bool &keep) {
    using Proxy = int(attr::Function, int, int, void *, int, void *, void **, int *);
    const attr::Callbacks &callbacks = keyval.callbacks;
    void *bits = nullptr;
    int flag = 0;
    const int error = reinterpret_cast<Proxy *>(callbacks.copy_proxy)(
        callbacks.user_copy, static_cast<int>(owner), keyval.number, bits_of(callbacks.extra_state),
        type_of(from.flavor), bits_of(from.number), &bits, &flag);
    to = value_of(bits, from.flavor);
    keep = flag != 0;
    return error;
}

int erase_through_proxy(const attr::Keyval &keyval, Handle owner, const Value &value) {
    using Proxy = int(attr::Function, int, int, int, void *, void *);
    const attr::Callbacks &callbacks = keyval.callbacks;
    return reinterpret_cast<Proxy *>(callbacks.erase_proxy)(
        callbacks.user_erase, static_cast<int>(owner), keyval.number, type_of(value.flavor),
        bits_of(value.number), bits_of(callbacks.extra_state));
}

int get(const CallInfo &call, const Caller &caller, const char *name, Kind kind, int handle,
        int key, void *out, int *flag, int type) {
    if (!attr::Keyvals::is_ours(key)) // predefined, or the engine's own
        return reinterpret_cast<int (*)(int, int, void *, int *, int)>(symbol(name))(
            handle, key, out, flag, type);
    std::optional<Value> value;
    const int error = get_value(call, caller, kind, to_handle(handle), key, value);
    *flag = value ? 1 : 0;
    if (value)
        *static_cast<void **>(out) = type == pointer_type ? value->pointer : bits_of(value->number);
    return error;
}

int set(const CallInfo &call, const Caller &caller, const char *name, Kind kind, int handle,
        int key, void *bits, int type) {
    if (!attr::Keyvals::is_ours(key))
        return reinterpret_cast<int (*)(int, int, void *, int)>(symbol(name))(handle, key, bits,
                                                                              type);
    return set_value(call, caller, kind, to_handle(handle), key, value_of(bits, flavor_of(type)));
}

} // namespace

void will_have_attributes(Kind /*kind*/, Handle /*handle*/) {}

// NOLINTBEGIN(readability-identifier-naming): the names are MPICH's
#define EXEUNT_ATTRIBUTE_ENTRY_POINTS(Class, kind)                                                 \
    EXEUNT_EXPORT int MPII_##Class##_get_attr(int handle, int key, void *out, int *flag,           \
                                              int type) {                                          \
        return get(calls::Class##_get_attr, EXEUNT_CALLER, __func__, kind, handle, key, out, flag, \
                   type);                                                                          \
    }                                                                                              \
    EXEUNT_EXPORT int MPII_##Class##_set_attr(int handle, int key, void *bits, int type) {         \
        return set(calls::Class##_set_attr, EXEUNT_CALLER, __func__, kind, handle, key, bits,      \
                   type);                                                                          \
    }

EXEUNT_ATTRIBUTE_ENTRY_POINTS(Comm, Kind::comm)
EXEUNT_ATTRIBUTE_ENTRY_POINTS(Type, Kind::datatype)
EXEUNT_ATTRIBUTE_ENTRY_POINTS(Win, Kind::window)

// Follows the making of a keyval, to say how its callbacks are called.
EXEUNT_EXPORT void MPII_Keyval_set_proxy(int key, attr::Function copy, attr::Function erase) {
    attr::Keyval *keyval = attr::keyvals.acquire(key);
    if (keyval == nullptr) return;
    attr::Callbacks &callbacks = keyval->callbacks;
    callbacks.copy_proxy = copy;
    callbacks.erase_proxy = erase;
    if (callbacks.copy != nullptr) callbacks.copy = copy_through_proxy;
    if (callbacks.erase != nullptr) callbacks.erase = erase_through_proxy;
    attr::keyvals.unref(*keyval);
}
// NOLINTEND(readability-identifier-naming)

} // namespace exeunt::pmpi
