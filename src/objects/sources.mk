libcore_la_SOURCES += \
	src/objects/attr/code_home.cpp \
	src/objects/attr/code_home.hpp \
	src/objects/attr/keyvals.cpp \
	src/objects/attr/keyvals.hpp \
	src/objects/attr/store.cpp \
	src/objects/attr/store.hpp \
	src/objects/attr/table.cpp \
	src/objects/attr/table.hpp \
	src/objects/comm_state.cpp \
	src/objects/comm_state.hpp \
	src/objects/epochs.cpp \
	src/objects/epochs.hpp \
	src/objects/handle_index.cpp \
	src/objects/handle_index.hpp \
	src/objects/leak_groups.cpp \
	src/objects/leak_groups.hpp \
	src/objects/lock_rules.hpp \
	src/objects/object.hpp \
	src/objects/registry.cpp \
	src/objects/registry.hpp \
	src/objects/shared_requests.cpp \
	src/objects/shared_requests.hpp
