package dev.baton;

/** Hears how runs ended. */
@FunctionalInterface
public interface RunListener {
    /**
     * Is called once this node has stored an outcome: that of its own run, or of one that it found lost. Calls come in
     * order on one thread. A crash can swallow one, so work that must happen belongs in the handler. A listener that
     * falls 100,000 reports behind misses the newer ones.
     *
     * @param report how the run ended
     */
    void onRun(RunReport report);
}
