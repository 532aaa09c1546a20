unit_sources += \
	test/unit/deferred_free/window_test.cpp \
	test/unit/objects/attr/attr_test.cpp \
	test/unit/watch/capture/capture_test.cpp \
	test/unit/engine/entry_point_test.cpp \
	test/unit/lifecycle/fake_engine_ops.hpp \
	test/unit/lifecycle/finalize_test.cpp \
	test/unit/objects/registry_test.cpp \
	test/unit/objects/support.hpp
