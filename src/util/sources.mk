libcore_la_SOURCES += \
	src/util/assert.cpp \
	src/util/assert.hpp \
	src/util/exit_status.hpp \
	src/util/hash.hpp \
	src/util/job.cpp \
	src/util/job.hpp \
	src/util/modules.cpp \
	src/util/modules.hpp \
	src/util/object_kind.hpp \
	src/util/proc.cpp \
	src/util/proc.hpp \
	src/util/reflect.hpp \
	src/util/relaxed.hpp \
	src/util/scope.hpp \
	src/util/seq_lock.hpp \
	src/util/settings.cpp \
	src/util/settings.hpp \
	src/util/signal_handlers.cpp \
	src/util/signal_handlers.hpp \
	src/util/site.hpp \
	src/util/threading.hpp \
	src/util/threads.cpp \
	src/util/threads.hpp \
	src/util/worker_thread.cpp \
	src/util/worker_thread.hpp
