# EXEUNT_LAUNCHER: what our mpiexec must know of the engine's, and how to link it.
AC_DEFUN([EXEUNT_LAUNCHER], [
AC_MSG_CHECKING([which launcher $MPIEXEC is])
HYDRA_PROXY= ENGINE_SYSCONFDIR=
AS_CASE([`"$MPIEXEC" --version 2>&1 </dev/null`],
    [*HYDRA*], [LAUNCHER_FAMILY=hydra HYDRA_PROXY=${MPIEXEC%/*}/hydra_pmi_proxy],
    [*Intel*], [LAUNCHER_FAMILY=hydra],
    [*OpenRTE* | *"Open MPI) "[[1-4]].*], [LAUNCHER_FAMILY=orte],
    [*"Open MPI"*], [LAUNCHER_FAMILY=prrte],
    [LAUNCHER_FAMILY=other])
AC_MSG_RESULT([$LAUNCHER_FAMILY])

AS_IF([test -n "$HYDRA_PROXY"], [
    dnl A script in front of Hydra would drop the argv[0] that leads it to our proxy.
    AC_MSG_CHECKING([whether Hydra's proxy can be hooked])
    AS_IF([$OBJDUMP -f "$MPIEXEC" >/dev/null 2>&1 &&
           $OBJDUMP -T "$HYDRA_PROXY" 2>/dev/null | grep -w execvp >/dev/null],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         HYDRA_PROXY=])])

AS_CASE([$LAUNCHER_FAMILY], [orte | prrte], [
    AC_MSG_CHECKING([for Open MPI's parameter files])
    ENGINE_SYSCONFDIR=`"${MPIEXEC%/*}/ompi_info" --path sysconfdir --parsable 2>/dev/null |
        $SED -n 's/^path:sysconfdir://p'`
    AS_IF([test -z "$ENGINE_SYSCONFDIR"], [ENGINE_SYSCONFDIR=${MPIEXEC%/*/*}/etc])
    AC_MSG_RESULT([$ENGINE_SYSCONFDIR])])

AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [EXEUNT_MISSING([objcopy], [binutils])])

dnl A static program starts soonest, and does not load the LD_PRELOAD that is meant for a rank,
dnl which may need symbols that only the rank has.
AC_MSG_CHECKING([how to link the launcher])
exeunt_saved=$LDFLAGS
LDFLAGS="$LDFLAGS -static"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string>]], [[return std::stoi("0");]])],
    [STATIC_LDFLAGS=-static], [STATIC_LDFLAGS="-static-libstdc++ -static-libgcc"])
LDFLAGS=$exeunt_saved
AC_MSG_RESULT([$STATIC_LDFLAGS])

AC_SUBST([LAUNCHER_FAMILY])
AC_SUBST([HYDRA_PROXY])
AC_SUBST([ENGINE_SYSCONFDIR])
AC_SUBST([STATIC_LDFLAGS])
])
