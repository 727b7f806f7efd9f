package dev.baton;

/** The code that runs a task. One instance serves every task that names it, from many threads at once. */
@FunctionalInterface
public interface Handler {
    /**
     * Does the work of one run. Returning means success; throwing anything means failure. Once {@linkplain
     * Run#stopRequested() asked to stop}, a run counts as not finished however it ends.
     *
     * @param run what to do, and the means to report on it
     * @throws Exception to fail the run; it is tried again while the task has attempts left
     */
    void run(Run run) throws Exception;

    /**
     * Checks a payload before any run, so that a bad one makes its task {@code invalid} instead of failing again and
     * again. It must be quick and have no effects. By default every payload passes.
     *
     * @param payload the task's payload; empty if it has none
     * @throws IllegalArgumentException with the reason, in words for whoever wrote the task
     */
    default void check(String payload) {}
}
