libcore_la_SOURCES += \
	src/watch/schema/call_class.hpp \
	src/watch/schema/call_sequence.hpp \
	src/watch/schema/capture_scope.cpp \
	src/watch/schema/capture_scope.hpp \
	src/watch/schema/key_sketch.hpp \
	src/watch/schema/limits.hpp \
	src/watch/schema/poll_state.hpp \
	src/watch/schema/rank_state.hpp \
	src/watch/schema/senders.hpp \
	src/watch/schema/snapshot.cpp \
	src/watch/schema/snapshot.hpp \
	src/watch/schema/wire.cpp \
	src/watch/schema/wire.hpp
