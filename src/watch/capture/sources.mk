libcore_la_SOURCES += \
	src/watch/capture/capture.cpp \
	src/watch/capture/capture.hpp \
	src/watch/capture/dependencies.cpp \
	src/watch/capture/dependencies.hpp \
	src/watch/capture/describe.cpp \
	src/watch/capture/describe.hpp \
	src/watch/capture/threads/dormancy.cpp \
	src/watch/capture/threads/dormancy.hpp \
	src/watch/capture/threads/engine_threads.cpp \
	src/watch/capture/threads/engine_threads.hpp \
	src/watch/capture/folding.cpp \
	src/watch/capture/folding.hpp \
	src/watch/capture/network.cpp \
	src/watch/capture/network.hpp \
	src/watch/capture/polls.cpp \
	src/watch/capture/polls.hpp \
	src/watch/capture/rank_process.cpp \
	src/watch/capture/rank_process.hpp \
	src/watch/capture/senders.cpp \
	src/watch/capture/senders.hpp \
	src/watch/capture/threads/thread_pause.cpp \
	src/watch/capture/threads/thread_pause.hpp \
	src/watch/capture/threads/thread_stack.cpp \
	src/watch/capture/threads/thread_stack.hpp \
	src/watch/capture/threads/wake_sources.cpp \
	src/watch/capture/threads/wake_sources.hpp
