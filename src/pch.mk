# The standard headers take longer to parse than most of our files, so they are precompiled: once
# for CXXFLAGS, and once for the tests that are not optimized. A compiler that cannot use the
# result reads the header beside it.
pch = pch/default.hpp
pch_flags = -fPIC -fpch-preprocess -include $(pch)
pch_users = $(libcore_la_OBJECTS) $(libexeunt_la_OBJECTS) $(libviewer_la_OBJECTS) \
	$(describe_la_OBJECTS) $(exeunt_OBJECTS) $(test_unit_unit_OBJECTS) \
	$(test_bench_analysis_scale_OBJECTS) $(test_bench_tree_scale_OBJECTS)

$(filter-out $(unoptimized_objects),$(pch_users)): pch/default.hpp.gch
$(unoptimized_objects): pch/unoptimized.hpp.gch
$(unoptimized_objects): pch = pch/unoptimized.hpp
$(unoptimized_objects): override CXXFLAGS += -O0

pch/%.hpp.gch: pch_flags = -fPIC
pch/%.hpp.gch: src/pch.hpp
	$(AM_V_CXX)$(MKDIR_P) pch && cat $< >pch/$*.hpp && \
	    $(CXX) $(CPPFLAGS) $(AM_CXXFLAGS) $(CXXFLAGS) -x c++-header -c -o $@ $<

EXTRA_DIST += src/pch.hpp
CLEANFILES += pch/*.hpp pch/*.gch

# Without this, ccache caches nothing that uses a precompiled header.
export CCACHE_SLOPPINESS ?= pch_defines,time_macros

# Automake makes BUILT_SOURCES first only for `all`, `check` and `install`.
$(pch_users): | $(generated)
