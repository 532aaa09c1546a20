/* Thread-local data that is larger than the 2 MB stack which a thread gets by default under
 * `ulimit -s unlimited`. Linking this library takes that much out of every thread's stack. */
_Thread_local char large_thread_local_data[3 << 20];
