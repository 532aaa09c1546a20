libcore_la_SOURCES += \
	src/watch/analysis/analysis.cpp \
	src/watch/analysis/analysis.hpp \
	src/watch/analysis/blame.cpp \
	src/watch/analysis/blame.hpp \
	src/watch/analysis/buckets.hpp \
	src/watch/analysis/divergence.cpp \
	src/watch/analysis/divergence.hpp \
	src/watch/analysis/graph.cpp \
	src/watch/analysis/graph.hpp \
	src/watch/analysis/graph_builder.cpp \
	src/watch/analysis/graph_builder.hpp \
	src/watch/analysis/groups.cpp \
	src/watch/analysis/groups.hpp \
	src/watch/analysis/locks.cpp \
	src/watch/analysis/locks.hpp \
	src/watch/analysis/messages.cpp \
	src/watch/analysis/messages.hpp \
	src/watch/analysis/mismatch.cpp \
	src/watch/analysis/mismatch.hpp \
	src/watch/analysis/objects.cpp \
	src/watch/analysis/objects.hpp \
	src/watch/analysis/traffic.cpp \
	src/watch/analysis/traffic.hpp \
	src/watch/analysis/stragglers.cpp \
	src/watch/analysis/stragglers.hpp \
	src/watch/analysis/waits_for.cpp \
	src/watch/analysis/waits_for.hpp
