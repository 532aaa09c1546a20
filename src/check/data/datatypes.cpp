#include "check/data/datatypes.hpp"

#include <unordered_map>

namespace exeunt::check {

namespace {

using TypePointer = std::shared_ptr<const Type>;

struct Known {
    struct Entry {
        std::uint64_t number = 0;
        TypePointer type;
    };

    std::unordered_map<Handle, TypePointer> predefined;
    std::unordered_map<const Object *, Entry> derived; // records are reused, so this is bounded
};

// The arguments of a datatype's constructor, with the numbers in the order of its signature.
class Recipe {
public:
    explicit Recipe(MPI_Datatype type);
    ~Recipe();
    Recipe(const Recipe &) = delete;
    Recipe &operator=(const Recipe &) = delete;

    int combiner = MPI_COMBINER_NAMED;
    std::vector<std::int64_t> numbers;
    std::vector<MPI_Datatype> parts;
};

// Of integers, addresses, large counts and datatypes.
using Sizes = std::array<MPI_Count, 4>;

int read_envelope(MPI_Datatype type, Sizes &sizes) {
    int combiner = MPI_COMBINER_NAMED;
#if MPI_VERSION >= 4
    api.Type_get_envelope_c(type, sizes.data(), &sizes[1], &sizes[2], &sizes[3], &combiner);
#else
    std::array<int, 3> small{};
    api.Type_get_envelope(type, small.data(), &small[1], &small[2], &combiner);
    sizes = {small[0], small[1], 0, small[2]};
#endif
    return combiner;
}

// Nothing for the combiner of a derived datatype.
std::optional<BasicIndex> basic_of(int combiner) {
    if (combiner == MPI_COMBINER_NAMED) return 0;
    if (combiner == MPI_COMBINER_F90_INTEGER) return basic_index("INTEGER(KIND)");
    if (combiner == MPI_COMBINER_F90_REAL) return basic_index("REAL(KIND)");
    if (combiner == MPI_COMBINER_F90_COMPLEX) return basic_index("COMPLEX(KIND)");
    return std::nullopt;
}

Recipe::Recipe(MPI_Datatype type) {
    Sizes sizes{};
    combiner = read_envelope(type, sizes);
    if (basic_of(combiner)) return;
    std::vector<int> integers(sizes[0]);
    std::vector<MPI_Aint> addresses(sizes[1]);
    std::vector<MPI_Count> counts(sizes[2]);
    parts.resize(sizes[3]);
#if MPI_VERSION >= 4
    api.Type_get_contents_c(type, sizes[0], sizes[1], sizes[2], sizes[3], integers.data(),
                            addresses.data(), counts.data(), parts.data());
#else
    api.Type_get_contents(type, sizes[0], sizes[1], sizes[3], integers.data(), addresses.data(),
                          parts.data());
#endif
    numbers.assign(integers.begin(), integers.end());
    numbers.insert(numbers.end(), addresses.begin(), addresses.end());
    // A large subarray keeps its first and its last argument among the integers.
    numbers.insert(combiner == MPI_COMBINER_SUBARRAY ? numbers.begin() + 1 : numbers.end(),
                   counts.begin(), counts.end());
}

Recipe::~Recipe() {
    Sizes sizes{};
    for (MPI_Datatype &part : parts)
        if (!basic_of(read_envelope(part, sizes))) api.Type_free(&part);
}

std::int64_t size_of(MPI_Datatype handle) {
    MPI_Count size = 0;
    api.Type_size_x(handle, &size);
    return size;
}

Type with_extents(MPI_Datatype handle) {
    MPI_Count lower = 0;
    MPI_Count extent = 0;
    MPI_Count true_extent = 0;
    api.Type_get_extent_x(handle, &lower, &extent);
    api.Type_get_true_extent_x(handle, &lower, &true_extent);
    return {nullptr, std::make_shared<Layout>(), extent, {lower, displaced(lower, 1, true_extent)}};
}

// With index zero it stands for any datatype that is not understood.
Type basic(MPI_Datatype handle, BasicIndex index) {
    Type type = with_extents(handle);
    const std::int64_t size = size_of(handle);
    type.signature = std::make_shared<Signature>(index, size);
    type.is_renamed_basic = true;
    if (index != 0 && size > 0 && size == type.true_bounds.end - type.true_bounds.start)
        type.layout = std::make_shared<Layout>(Layout{{type.true_bounds}});
    return type;
}

Layout subarray(const std::vector<std::int64_t> &numbers, const Type &element) {
    const std::int64_t dimensions = numbers.at(0);
    Layout layout = *element.layout;
    std::int64_t stride = element.extent;
    for (std::int64_t step = 0; step < dimensions; step++) {
        const std::int64_t at = 1 + (numbers.back() == MPI_ORDER_C ? dimensions - 1 - step : step);
        layout = repeated(layout, numbers.at(at + dimensions), stride,
                          displaced(0, numbers.at(at + 2 * dimensions), stride));
        stride = displaced(0, stride, numbers.at(at));
    }
    return layout;
}

Layout layout_of(const Recipe &recipe, const std::vector<TypePointer> &parts) {
    const std::vector<std::int64_t> &numbers = recipe.numbers;
    const Type &first = *parts.at(0);
    const int combiner = recipe.combiner;
    if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED) return *first.layout;
    if (combiner == MPI_COMBINER_SUBARRAY) return subarray(numbers, first);
    if (combiner == MPI_COMBINER_CONTIGUOUS)
        return repeated(*first.layout, numbers.at(0), first.extent);

    const bool in_elements = combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
                             combiner == MPI_COMBINER_INDEXED_BLOCK;
    const std::int64_t unit = in_elements ? first.extent : 1;
    if (combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_HVECTOR)
        return repeated(repeated(*first.layout, numbers.at(1), first.extent), numbers.at(0),
                        displaced(0, numbers.at(2), unit));

    const bool one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    if (!one_length && combiner != MPI_COMBINER_INDEXED && combiner != MPI_COMBINER_HINDEXED &&
        combiner != MPI_COMBINER_STRUCT)
        return {};
    LayoutBuilder builder;
    const std::int64_t count = numbers.at(0);
    for (std::int64_t index = 0; index < count; index++) {
        const Type &part = combiner == MPI_COMBINER_STRUCT ? *parts.at(index) : first;
        builder.add(*part.layout,
                    displaced(0, numbers.at(1 + (one_length ? 1 : count) + index), unit),
                    numbers.at(one_length ? 1 : 1 + index), part.extent);
    }
    return builder.finish();
}

// A datatype may name one part many times at each level, so the work has a bound.
class Decoder {
public:
    TypePointer decode(MPI_Datatype handle, int depth = 0) {
        const auto &predefined = immortal<Known>().predefined;
        if (const auto found = predefined.find(to_handle(handle)); found != predefined.end())
            return found->second;
        if (depth > deepest || decoded_++ > most_parts || size_of(handle) <= 0)
            return std::make_shared<Type>(basic(handle, 0));
        const Recipe recipe(handle);
        if (recipe.parts.empty())
            return std::make_shared<Type>(basic(handle, basic_of(recipe.combiner).value_or(0)));

        std::vector<TypePointer> parts;
        std::vector<Signature::Run> runs;
        for (MPI_Datatype part : recipe.parts) {
            const auto &signature = parts.emplace_back(decode(part, depth + 1))->signature;
            runs.push_back(
                {signature, recipe.combiner == MPI_COMBINER_STRUCT
                                ? recipe.numbers.at(parts.size())
                                : size_of(handle) / std::max<std::int64_t>(signature->bytes(), 1)});
        }
        Type type = with_extents(handle);
        type.signature = std::make_shared<Signature>(runs);
        if (type.signature->bytes() != size_of(handle))
            return std::make_shared<Type>(basic(handle, 0));
        // If the engine sees it otherwise, its bytes are left alone.
        if (Layout layout = layout_of(recipe, parts);
            !layout.blocks.empty() && layout.blocks.front().start >= type.true_bounds.start &&
            layout.blocks.back().end <= type.true_bounds.end)
            type.layout = std::make_shared<Layout>(std::move(layout));
        type.is_renamed_basic = recipe.combiner == MPI_COMBINER_DUP && parts[0]->is_renamed_basic;
        return std::make_shared<Type>(std::move(type));
    }

private:
    static constexpr int deepest = 64;
    static constexpr int most_parts = 20'000;

    int decoded_ = 0;
};

TypePointer type_of(MPI_Datatype handle) {
    const Object *record = pmpi::find<Kind::datatype>(handle);
    if (record == nullptr || !record->is_live() || record->is_uncommitted) return nullptr;
    const Locked locked;
    Known::Entry &entry = immortal<Known>().derived[record];
    if (entry.type == nullptr || entry.number != record->number)
        entry = {record->number, Decoder().decode(handle)};
    return entry.type;
}

} // namespace

void learn_predefined_types() {
    auto &known = immortal<Known>().predefined;
    std::map<std::string_view, TypePointer> by_name;
    for (const bool pairs : {false, true})
        for (const auto &[kind, handle, name] : engine::predefined_handles()) {
            const BasicIndex index = basic_index(name);
            const BasicType &listed = basic_type(index);
            if (kind != Kind::datatype || index == 0 || handle == 0 ||
                handle == to_handle(MPI_DATATYPE_NULL) ||
                pairs != (listed.group == TypeGroup::pair) ||
                (pairs && !by_name.contains(listed.first)))
                continue;
            Type type = basic(from_handle<MPI_Datatype>(handle), index);
            if (pairs)
                type.signature = std::make_shared<Signature>(
                    std::vector<Signature::Run>{{by_name.at(listed.first)->signature, 1},
                                                {by_name.at(listed.second)->signature, 1}},
                    index);
            by_name[name] =
                known.emplace(handle, std::make_shared<Type>(std::move(type))).first->second;
        }
}

TypedData::TypedData(const Data &data)
    : type_(data.count < 0 ? nullptr : type_of(data.type)),
      address_(reinterpret_cast<std::intptr_t>(data.buffer)), count_(data.count) {}

Region TypedData::region() const {
    if (!is_valid() || count_ == 0) return {};
    const Layout &layout = *type_->layout;
    if (layout.blocks.size() == 1 && !layout.overlaps_itself &&
        layout.blocks[0].end - layout.blocks[0].start == type_->extent) {
        const std::int64_t start = displaced(address_, 1, layout.blocks[0].start);
        return Region({start, displaced(start, count_, type_->extent)});
    }
    return {count_ == 1 ? type_->layout
                        : std::make_shared<Layout>(repeated(layout, count_, type_->extent)),
            address_};
}

} // namespace exeunt::check
