# The tests. doc/testing.md describes them.
stage = $(abs_builddir)/stage
run_tests = $(PYTHON) -B $(srcdir)/test/run-tests
TEST_PATHS = $(srcdir)/test

# The MPI tests run against an installation, as users' programs do.
stage: all
	$(AM_V_GEN)rm -rf '$(stage)' && $(MAKE) $(AM_MAKEFLAGS) -s install >/dev/null DESTDIR= \
	    LIBTOOLFLAGS=--silent prefix='$(stage)' exec_prefix='$(stage)' bindir='$(stage)/bin' \
	    libdir='$(stage)/lib' libexecdir='$(stage)/libexec' includedir='$(stage)/include' \
	    datarootdir='$(stage)/share' datadir='$(stage)/share' mandir='$(stage)/share/man' \
	    docdir='$(stage)/share/doc/exeunt'

check-programs: $(BUILT_SOURCES) $(check_PROGRAMS) $(check_LTLIBRARIES) $(pkglib_LTLIBRARIES)

# The sanitizers of GCC 12 and Clang 14 crash on a plugin's thread-local block if it happens to lie
# 16 bytes into a page (google/sanitizers, issue 1322). The block is still found, as the loader's.
sanitizer_env = TSAN_OPTIONS=intercept_tls_get_addr=0 \
	LSAN_OPTIONS=intercept_tls_get_addr=0:suppressions=$(srcdir)/test/engine-leaks.supp:print_suppressions=0

if HAVE_CHECK
check-unit: check-programs
	$(sanitizer_env) $(TEST_EMULATOR) test/unit/unit$(EXEEXT)
else
check-unit:
	@echo 'The unit tests need Check (Debian package: check). Install it and configure again.'
	@exit 1
endif

check-mpi: stage
	ENGINE_MPICC='$(MPICC)' ENGINE_MPIEXEC='$(MPIEXEC)' $(run_tests) \
	    --mpicc '$(stage)/bin/mpicc' --flags='$(SANITIZER_FLAGS)' $(TEST_FLAGS) $(TEST_PATHS)

# One after the other even under -j, because ranks spin.
check-local:
	$(MAKE) $(AM_MAKEFLAGS) check-unit
	$(MAKE) $(AM_MAKEFLAGS) check-mpi

# On the bare engine, or on the MPI that MPICC and MPIEXEC name.
conformance:
	$(run_tests) --standard --mpicc '$(MPICC)' --mpiexec '$(MPIEXEC)' $(srcdir)/test/conformance

# For maint/lint: what this build compiles, and flags that suit all of it.
print-sources:
	@echo $(SOURCES)
print-flags:
	@printf '%s\n' $(DEFS) -I$(abs_builddir) -I$(abs_builddir)/src -I$(srcdir)/test \
	    $(test_unit_unit_CPPFLAGS) $(describe_la_CPPFLAGS) $(ENGINE_C_COMPILE:-I%=-isystem%)

clean-local:
	rm -rf '$(stage)'

.PHONY: stage check-programs check-unit check-mpi conformance print-sources print-flags
