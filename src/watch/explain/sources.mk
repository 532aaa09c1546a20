libcore_la_SOURCES += \
	src/watch/explain/advice.cpp \
	src/watch/explain/call_sites.cpp \
	src/watch/explain/call_sites.hpp \
	src/watch/explain/calls.cpp \
	src/watch/explain/calls.hpp \
	src/watch/explain/compose.cpp \
	src/watch/explain/compose.hpp \
	src/watch/explain/grouping.cpp \
	src/watch/explain/grouping.hpp \
	src/watch/explain/headline.cpp \
	src/watch/explain/hints.cpp \
	src/watch/explain/limits.cpp \
	src/watch/explain/names.cpp \
	src/watch/explain/names.hpp \
	src/watch/explain/peers.cpp \
	src/watch/explain/peers.hpp \
	src/watch/explain/racing_threads.cpp \
	src/watch/explain/standstill.cpp \
	src/watch/explain/standstill.hpp \
	src/watch/explain/summary.hpp
