libcore_la_SOURCES += \
	src/watch/track/awaited_handles.cpp \
	src/watch/track/awaited_handles.hpp \
	src/watch/track/call_arguments.hpp \
	src/watch/track/collective_log.cpp \
	src/watch/track/collective_log.hpp \
	src/watch/track/collective_rules.hpp \
	src/watch/track/first_stacks.hpp \
	src/watch/track/freed_receives.hpp \
	src/watch/track/ledger.cpp \
	src/watch/track/ledger.hpp \
	src/watch/track/limits.cpp \
	src/watch/track/limits.hpp \
	src/watch/track/message_rules.hpp \
	src/watch/track/poll_sampler.cpp \
	src/watch/track/poll_sampler.hpp \
	src/watch/track/request_rules.cpp \
	src/watch/track/request_rules.hpp \
	src/watch/track/requests.cpp \
	src/watch/track/requests.hpp \
	src/watch/track/send_log.hpp \
	src/watch/track/slot.cpp \
	src/watch/track/slot.hpp \
	src/watch/track/tracker.hpp \
	src/watch/track/wait_record.hpp \
	src/watch/track/writers.cpp \
	src/watch/track/writers.hpp
