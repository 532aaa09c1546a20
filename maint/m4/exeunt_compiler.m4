# EXEUNT_COMPILER: C++20, warnings, assertions, sanitizers, and how libtool links C++.
AC_DEFUN([EXEUNT_COMPILER], [
AC_MSG_CHECKING([whether $CXX compiles C++20])
exeunt_saved=$CXXFLAGS
CXXFLAGS="-std=c++20 $CXXFLAGS"
AC_COMPILE_IFELSE(
    [AC_LANG_PROGRAM([[#include <span>]], [[return std::span<int>().size();]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([a C++20 compiler is needed, such as GCC 12 (Debian package: g++)])])
CXXFLAGS=$exeunt_saved

WARNING_FLAGS="-Wall -Wextra"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_ARG_ENABLE([assertions],
    [AS_HELP_STRING([--enable-assertions], [check internal invariants, and abort if one fails])])
AS_IF([test "$enable_assertions" = yes], [ASSERTION_FLAGS=-DEXEUNT_ENABLE_ASSERTIONS])
AC_SUBST([ASSERTION_FLAGS])

AC_ARG_WITH([sanitizer],
    [AS_HELP_STRING([--with-sanitizer=LIST], [build with address,undefined or with thread])],
    [], [with_sanitizer=no])
AS_CASE([$with_sanitizer],
    [no], [SANITIZER_FLAGS=],
    [yes], [AC_MSG_ERROR([--with-sanitizer takes a list: address,undefined or thread])],
    [SANITIZER_FLAGS="-fsanitize=$with_sanitizer -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])
AM_CONDITIONAL([SANITIZED], [test -n "$SANITIZER_FLAGS"])

dnl Some distributions ask for link-time optimization. Across the whole core, the hot wrappers'
dnl `flatten` would then inline without end: GCC 12 had taken 16 GB when it was stopped.
AS_CASE([" $CXXFLAGS $LDFLAGS"], [*" -flto"*], [CXXFLAGS="$CXXFLAGS -fno-lto"])

dnl A wrapper reads its caller's address from its own frame record, where AArch64's pointer
dnl authentication would leave it signed. Branch targets can still be checked.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int signs = __ARM_FEATURE_PAC_DEFAULT;]])],
    [CXXFLAGS="$CXXFLAGS -mbranch-protection=bti"])

dnl Libtool links C++ with -nostdlib and its own -lstdc++, which defeats -static-libstdc++
dnl and the sanitizers. Let the compiler choose its run-time libraries.
archive_cmds_CXX=`AS_ECHO(["$archive_cmds_CXX"]) | $SED 's/ -nostdlib//'`
archive_expsym_cmds_CXX=`AS_ECHO(["$archive_expsym_cmds_CXX"]) | $SED 's/ -nostdlib//'`
predep_objects_CXX= postdep_objects_CXX= predeps_CXX= postdeps_CXX= compiler_lib_search_path_CXX=
])
