// A program that is handed an error often ends by assert, abort or an uncaught exception, and each
// of those raises SIGABRT. The handler explains the error first.
#pragma once

namespace exeunt::pmpi {

// Does nothing if the program ignores the signal or has a handler for it, since it may then go on.
void explain_last_error_at_sigabrt();

} // namespace exeunt::pmpi
