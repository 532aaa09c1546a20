EXTRA_PROGRAMS += test/bench/analysis-scale test/bench/tree-scale
CLEANFILES += test/bench/analysis-scale test/bench/tree-scale

test_bench_analysis_scale_SOURCES = test/bench/analysis_scale.cpp
test_bench_analysis_scale_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test/unit
test_bench_analysis_scale_LDADD = libcore.la

test_bench_tree_scale_SOURCES = test/bench/tree_scale.cpp
test_bench_tree_scale_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test/unit
test_bench_tree_scale_LDADD = libcore.la

# doc/performance.md has the method and the figures.
bench: stage test/bench/analysis-scale$(EXEEXT) test/bench/tree-scale$(EXEEXT)
	$(PYTHON) -B $(srcdir)/test/bench/run-bench '$(stage)/bin' --engine $(ENGINE_FAMILY) $(BENCH_FLAGS)
	$(PYTHON) -B $(srcdir)/test/bench/python_places.py '$(stage)/bin'
	test/bench/analysis-scale$(EXEEXT)
	test/bench/tree-scale$(EXEEXT)

.PHONY: bench
