AC_PREREQ([2.69])
AC_INIT([Exeunt], [0.1.0], [], [exeunt])
AC_CONFIG_SRCDIR([src/util/settings.hpp])
AC_CONFIG_AUX_DIR([maint/aux])
AC_CONFIG_MACRO_DIRS([maint/m4])
AC_CONFIG_HEADERS([config.h:maint/aux/config.h.in])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar no-define -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_LN_S
AC_PROG_SED
LT_INIT([disable-static pic-only])
AC_LANG([C++])

EXEUNT_COMPILER
EXEUNT_DEPENDENCIES
EXEUNT_ENGINE
EXEUNT_LAUNCHER

AC_CONFIG_FILES([Makefile src/tools/engine.sh])
AC_OUTPUT

AC_MSG_NOTICE([
  engine     $ENGINE_NAME $ENGINE_VERSION ($ENGINE_LIBRARY)
  launcher   $MPIEXEC
  languages  $ENGINE_LANGUAGES
  prefix     $prefix])
