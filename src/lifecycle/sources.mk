libcore_la_SOURCES += \
	src/lifecycle/finalize/cleanup.cpp \
	src/lifecycle/finalize/cleanup.hpp \
	src/lifecycle/engine_ops.hpp \
	src/lifecycle/errors/failed_call.cpp \
	src/lifecycle/errors/failed_call.hpp \
	src/lifecycle/errors/inquiry.cpp \
	src/lifecycle/errors/inquiry.hpp \
	src/lifecycle/errors/last_error.cpp \
	src/lifecycle/errors/last_error.hpp \
	src/lifecycle/exit.cpp \
	src/lifecycle/exit.hpp \
	src/lifecycle/finalize/finalize.cpp \
	src/lifecycle/finalize/finalize.hpp \
	src/lifecycle/finalize/finalize_diagnostics.cpp \
	src/lifecycle/finalize/finalize_diagnostics.hpp \
	src/lifecycle/finalize/hooks.cpp \
	src/lifecycle/finalize/hooks.hpp \
	src/lifecycle/init_timeout.cpp \
	src/lifecycle/init_timeout.hpp \
	src/lifecycle/instances.cpp \
	src/lifecycle/instances.hpp \
	src/lifecycle/finalize/leftovers.cpp \
	src/lifecycle/finalize/leftovers.hpp \
	src/lifecycle/notices.cpp \
	src/lifecycle/notices.hpp \
	src/lifecycle/releases.cpp \
	src/lifecycle/releases.hpp \
	src/lifecycle/state.hpp \
	src/lifecycle/suppress.cpp \
	src/lifecycle/suppress.hpp \
	src/lifecycle/watching.cpp \
	src/lifecycle/watching.hpp

# Two empty libraries that differ only in what they need. src/lifecycle/exit.cpp says why.
pkglib_LTLIBRARIES += exit_hook.la exit_hook_ucx.la
exit_hook_la_SOURCES = src/lifecycle/exit_hook.c
exit_hook_la_LDFLAGS = -module -avoid-version -Wl,--no-as-needed,$(ENGINE_LIBRARY)
exit_hook_ucx_la_SOURCES = $(exit_hook_la_SOURCES)
exit_hook_ucx_la_LDFLAGS = $(exit_hook_la_LDFLAGS) $(filter -L%,$(UCX_LIBS)) -Wl,-lucp
