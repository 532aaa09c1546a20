// What the checks know of a datatype. It is read from the engine at the datatype's first use.
#pragma once

#include "check/call.hpp"
#include "check/data/layout.hpp"
#include "check/data/signature.hpp"

namespace exeunt::check {

struct Type {
    std::shared_ptr<const Signature> signature;
    std::shared_ptr<const Layout> layout;
    std::int64_t extent = 0;
    Block true_bounds;
    bool is_renamed_basic = false; // predefined, or a duplicate of such a type
};

void learn_predefined_types();

// A buffer argument, after its datatype has been looked up.
class TypedData {
public:
    TypedData() = default;
    explicit TypedData(const Data &data);

    // False if the engine will refuse the count or the datatype.
    [[nodiscard]] bool is_valid() const { return type_ != nullptr; }
    [[nodiscard]] const Type &type() const { return *type_; }
    [[nodiscard]] std::int64_t address() const { return address_; }
    [[nodiscard]] std::int64_t count() const { return count_; }

    // Opaque and empty, if it is not valid.
    [[nodiscard]] Contents contents() const {
        return is_valid() ? type_->signature->times(count_) : Contents{};
    }
    [[nodiscard]] Region region() const;

private:
    std::shared_ptr<const Type> type_;
    std::int64_t address_ = 0;
    std::int64_t count_ = 0;
};

} // namespace exeunt::check
