# Two empty libraries that differ only in what they need. src/lifecycle/exit.cpp says why.
pkglib_LTLIBRARIES += exit_hook.la exit_hook_ucx.la
exit_hook_la_SOURCES = src/lifecycle/exit_hook.c
exit_hook_la_LDFLAGS = -module -avoid-version -Wl,--no-as-needed,$(ENGINE_LIBRARY)
exit_hook_ucx_la_SOURCES = $(exit_hook_la_SOURCES)
exit_hook_ucx_la_LDFLAGS = $(exit_hook_la_LDFLAGS) $(filter -L%,$(UCX_LIBS)) -Wl,-lucp
