#include "engine/entry_point.hpp"
#include "objects/support.hpp"

namespace exeunt::unit::entry_point_test {

using engine::RestoringEntryPoint;

int engine_call(int handled, int returned) {
    if (handled != 0) engine::handled_error = handled;
    return returned;
}

UNIT_TEST(entry_point, a_code_that_the_engine_drops_is_returned) {
    const RestoringEntryPoint<false, int, int> call(engine_call);
    EXPECT(call(5, 0) == 5);
    EXPECT(call(5, 7) == 7);
    EXPECT(call(0, 0) == 0);
}

UNIT_TEST(entry_point, a_code_belongs_to_one_call) {
    const RestoringEntryPoint<false, int, int> call(engine_call);
    engine_call(5, 0);
    EXPECT(call(0, 0) == 0);

    const RestoringEntryPoint<false> with_a_callback_that_raises([] {
        const RestoringEntryPoint<true, int, int> raise(engine_call);
        return raise(5, 0);
    });
    EXPECT(with_a_callback_that_raises() == 0);
}

} // namespace exeunt::unit::entry_point_test
