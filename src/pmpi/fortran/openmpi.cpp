// The private entry points through which Open MPI's Fortran and C++ bindings reach attributes.
// The engine calls them too, for its own keyvals.
#include "pmpi/attr/attributes.hpp"
#include "symbolize/source.hpp"
#include "util/process/modules.hpp"

namespace exeunt::pmpi {
namespace {

using attr::Flavor;
using attr::Function;
using attr::Value;
using engine::symbol;

// Open MPI's ompi_attribute_type_t.
Kind kind_of(int type) {
    return type == 1 ? Kind::comm : type == 2 ? Kind::datatype : Kind::window;
}

const CallInfo &by_kind(Kind kind, const CallInfo &comm, const CallInfo &type,
                        const CallInfo &win) {
    return kind == Kind::comm ? comm : kind == Kind::datatype ? type : win;
}

template <class Own>
Own *engines(Own * /*ours*/, const char *name) {
    return reinterpret_cast<Own *>(symbol(name));
}

MPI_Fint fortran_handle(Kind kind, Handle handle) {
    if (kind == Kind::comm) return api.Comm_c2f(from_handle<MPI_Comm>(handle));
    if (kind == Kind::datatype) return api.Type_c2f(from_handle<MPI_Datatype>(handle));
    return api.Win_c2f(from_handle<MPI_Win>(handle));
}

template <class Number>
constexpr Flavor flavor_of =
    std::is_same_v<Number, MPI_Fint> ? Flavor::integer : Flavor::address_kind;

template <class Number>
int copy_in_fortran(const attr::Keyval &keyval, Handle owner, const Value &from, Value &to,
                    bool &keep) {
    using Copy = void(MPI_Fint *, MPI_Fint *, Number *, Number *, Number *, MPI_Fint *, MPI_Fint *);
    MPI_Fint handle = fortran_handle(keyval.kind, owner);
    MPI_Fint key = keyval.number;
    auto extra_state = static_cast<Number>(keyval.callbacks.extra_state);
    auto in = static_cast<Number>(from.number);
    Number out = 0;
    MPI_Fint flag = 0;
    MPI_Fint error = MPI_SUCCESS;
    reinterpret_cast<Copy *>(keyval.callbacks.user_copy)(&handle, &key, &extra_state, &in, &out,
                                                         &flag, &error);
    to = out == from.number ? from : Value{out, flavor_of<Number>};
    keep = flag != 0;
    return error;
}

template <class Number>
int erase_in_fortran(const attr::Keyval &keyval, Handle owner, const Value &value) {
    using Erase = void(MPI_Fint *, MPI_Fint *, Number *, Number *, MPI_Fint *);
    MPI_Fint handle = fortran_handle(keyval.kind, owner);
    MPI_Fint key = keyval.number;
    auto number = static_cast<Number>(value.number);
    auto extra_state = static_cast<Number>(keyval.callbacks.extra_state);
    MPI_Fint error = MPI_SUCCESS;
    reinterpret_cast<Erase *>(keyval.callbacks.user_erase)(&handle, &key, &number, &extra_state,
                                                           &error);
    return error;
}

// The C++ binding's callback also takes a new object, which it only asks for its class.
int copy_in_cxx(const attr::Keyval &keyval, Handle owner, const Value &from, Value &to,
                bool &keep) {
    using Copy = int(Handle, int, std::intptr_t, void *, void *, int *, Handle);
    void *out = nullptr;
    int flag = 0;
    const int error = reinterpret_cast<Copy *>(keyval.callbacks.user_copy)(
        owner, keyval.number, keyval.callbacks.extra_state, from.pointer, &out, &flag, owner);
    to = out == from.pointer ? from : Value::from_c(out);
    keep = flag != 0;
    return error;
}

int create(const Caller &caller, Kind kind, const attr::Callbacks &callbacks, int *key) {
    return create_keyval(by_kind(kind, calls::Comm_create_keyval, calls::Type_create_keyval,
                                 calls::Win_create_keyval),
                         caller, kind, callbacks, key);
}

template <class Number>
int create_in_fortran(const Caller &caller, int type, Function copy, Function erase, int *key,
                      Number extra_state) {
    return create(caller, kind_of(type),
                  {.copy = copy_in_fortran<Number>,
                   .erase = erase_in_fortran<Number>,
                   .user_copy = copy,
                   .user_erase = erase,
                   .extra_state = extra_state},
                  key);
}

template <class Number>
int set(const Caller &caller, int type, void *object, int key, Number number) {
    const Kind kind = kind_of(type);
    return set_value(by_kind(kind, calls::Comm_set_attr, calls::Type_set_attr, calls::Win_set_attr),
                     caller, kind, to_handle(object), key, {number, flavor_of<Number>});
}

// A getter is given only the engine's table of an object's attributes. So an object that has any
// of ours gets one in that table too, whose value is the object's handle.
int marker_key(Kind kind) {
    static const std::array<int, 3> keys = [] {
        // Open MPI takes no null callbacks. Its predefined ones ignore the kind of handle.
        void *copy = symbol("OMPI_C_MPI_COMM_NULL_COPY_FN");
        void *erase = symbol("OMPI_C_MPI_COMM_NULL_DELETE_FN");
        const auto make = [&]<class Copy, class Erase>(
                              int (*maker)(Copy *, Erase *, int *, void *)) {
            int key = MPI_KEYVAL_INVALID;
            maker(reinterpret_cast<Copy *>(copy), reinterpret_cast<Erase *>(erase), &key, nullptr);
            return key;
        };
        return std::array{make(api.Comm_create_keyval), make(api.Win_create_keyval),
                          make(api.Type_create_keyval)};
    }();
    return keys.at(static_cast<std::size_t>(kind));
}

template <class Number>
int get(void *table, int key, Number *number, int *flag) {
    static auto *const engines_get =
        reinterpret_cast<int (*)(void *, int, MPI_Aint *, int *)>(symbol("ompi_attr_get_aint"));
    const Kind kind = attr::keyvals.history(key).kind;
    if (!attr::keyvals.is_alive(key, kind)) return MPI_ERR_KEYVAL;
    MPI_Aint handle = 0;
    engines_get(table, marker_key(kind), &handle, flag);
    objects::Object *object = *flag != 0 ? objects::registry.find(kind, handle) : nullptr;
    const auto value = object == nullptr ? std::nullopt : object->attributes.get_value(key);
    *flag = value ? 1 : 0;
    if (value) *number = static_cast<Number>(value->number);
    return MPI_SUCCESS;
}

} // namespace

void will_have_attributes(Kind kind, Handle handle) {
    auto *value = from_handle<void *>(handle);
    if (kind == Kind::comm)
        api.Comm_set_attr(from_handle<MPI_Comm>(handle), marker_key(kind), value);
    if (kind == Kind::window)
        api.Win_set_attr(from_handle<MPI_Win>(handle), marker_key(kind), value);
    if (kind == Kind::datatype)
        api.Type_set_attr(from_handle<MPI_Datatype>(handle), marker_key(kind), value);
}

EXEUNT_EXPORT int ompi_attr_create_keyval(int type, Function copy, Function erase, int *key,
                                          void *extra_state, int flags, void *owned) {
    if (!symbolize::is_language_binding(module_holding(__builtin_return_address(0)).name))
        return engines(ompi_attr_create_keyval, __func__)(type, copy, erase, key, extra_state,
                                                          flags, owned);
    attr::Callbacks callbacks = c_callbacks(copy, erase, extra_state);
    if (callbacks.copy != nullptr) callbacks.copy = copy_in_cxx;
    callbacks.owned = owned;
    return create(EXEUNT_CALLER, kind_of(type), callbacks, key);
}

EXEUNT_EXPORT int ompi_attr_create_keyval_fint(int type, Function copy, Function erase, int *key,
                                               MPI_Fint extra_state, int /*flags*/,
                                               void * /*owned*/) {
    return create_in_fortran(EXEUNT_CALLER, type, copy, erase, key, extra_state);
}

EXEUNT_EXPORT int ompi_attr_create_keyval_aint(int type, Function copy, Function erase, int *key,
                                               MPI_Aint extra_state, int /*flags*/,
                                               void * /*owned*/) {
    return create_in_fortran(EXEUNT_CALLER, type, copy, erase, key, extra_state);
}

#define EXEUNT_ATTRIBUTE_ENTRY_POINTS(suffix, Number)                                              \
    EXEUNT_EXPORT int ompi_attr_set_##suffix(int type, void *object, void *table, int key,         \
                                             Number number, bool predefined) {                     \
        if (attr::Keyvals::is_ours(key)) return set(EXEUNT_CALLER, type, object, key, number);     \
        return engines(ompi_attr_set_##suffix, __func__)(type, object, table, key, number,         \
                                                         predefined);                              \
    }                                                                                              \
    EXEUNT_EXPORT int ompi_attr_get_##suffix(void *table, int key,                                 \
                                             std::add_pointer_t<Number> number, int *flag) {       \
        if (attr::Keyvals::is_ours(key)) return get(table, key, number, flag);                     \
        return engines(ompi_attr_get_##suffix, __func__)(table, key, number, flag);                \
    }

EXEUNT_ATTRIBUTE_ENTRY_POINTS(fint, MPI_Fint)
EXEUNT_ATTRIBUTE_ENTRY_POINTS(aint, MPI_Aint)

} // namespace exeunt::pmpi
