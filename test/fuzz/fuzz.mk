# `make fuzz` runs each parser of outside bytes under libFuzzer, which needs clang.
# A target NAME has a list of sources for test/fuzz/NAME, and a rule fuzz-NAME in `fuzzers`.
FUZZ_CXX = clang++
FUZZ_SECONDS = 10
fuzz_flags = -std=c++20 -O1 -gline-tables-only -fsanitize=address,undefined \
	-fno-sanitize-recover=all
fuzz_limits = -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=1024 -max_len=16384

# $(call fuzz_objects,SOURCES), with sources named from the top folder.
fuzz_objects = $(patsubst %.cpp,test/fuzz/objects/%.o,$(filter %.cpp,$1))
fuzz_link = $(AM_V_CXXLD)$(FUZZ_CXX) $(fuzz_flags) -fsanitize=fuzzer -o $@ $^

# $(call fuzz_run,NAME,SEEDS). What the fuzzer learns stays in the build folder for the next run.
fuzz_run = $(MKDIR_P) test/fuzz/corpus/$1 && \
	{ $(sanitizer_env) test/fuzz/$1 $(fuzz_limits) -artifact_prefix=test/fuzz/$1- \
	    test/fuzz/corpus/$1 $2 2>test/fuzz/$1.log || { tail -n 60 test/fuzz/$1.log; exit 1; }; } && \
	sed -n 's/^Done /$1: /p' test/fuzz/$1.log

# Built again when any header changes, since Automake does not track these objects.
test/fuzz/objects/%.o: %.cpp $(filter %.hpp,$(libcore_la_SOURCES) $(libviewer_la_SOURCES))
	$(AM_V_CXX)$(MKDIR_P) $(@D) && \
	    $(FUZZ_CXX) $(fuzz_flags) -fsanitize=fuzzer-no-link -I. $(AM_CPPFLAGS) -c -o $@ $<

saved_report_sources = test/fuzz/saved_report.cpp $(libviewer_la_SOURCES) \
	src/report/json.cpp src/report/printable.cpp src/report/rank_set.cpp src/report/text.cpp \
	src/report/folding.cpp src/report/stack_text.cpp src/report/wording.cpp \
	src/symbolize/frame.cpp

test/fuzz/saved_report: $(call fuzz_objects,$(saved_report_sources))
	$(fuzz_link)

fuzz-saved_report: test/fuzz/saved_report
	@$(call fuzz_run,saved_report,$(srcdir)/test/unit/report/saved)

agent_message_sources = test/fuzz/agent_message.cpp src/watch/agent/channel/fragments.cpp \
	src/watch/agent/messages.cpp src/watch/agent/tree/relay.cpp src/watch/schema/wire.cpp

test/fuzz/agent_message: $(call fuzz_objects,$(agent_message_sources))
	$(fuzz_link)

fuzz-agent_message: test/fuzz/agent_message
	@$(call fuzz_run,agent_message,)

fuzzers = fuzz-saved_report fuzz-agent_message
EXTRA_DIST += test/fuzz/saved_report.cpp test/fuzz/agent_message.cpp

fuzz: $(fuzzers)

clean-fuzz:
	rm -rf test/fuzz/objects test/fuzz/corpus $(fuzzers:fuzz-%=test/fuzz/%) test/fuzz/*.log

clean-local: clean-fuzz

.PHONY: fuzz clean-fuzz $(fuzzers)
