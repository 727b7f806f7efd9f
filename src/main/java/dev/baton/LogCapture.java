package dev.baton;

import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.LoggerFactory;

/** Copies what a handler's thread logs into its run's output. It loads no class of Logback's unless SLF4J uses that. */
final class LogCapture implements TaskInterceptor {
    private static final ThreadLocal<@Nullable Run> RUN = new ThreadLocal<>();

    /** SLF4J itself has no way to listen, so this needs its back end's help. */
    LogCapture(ILoggerFactory loggers) {
        String backEnd = loggers.getClass().getName();
        if (!backEnd.equals("ch.qos.logback.classic.LoggerContext")) {
            throw new IllegalArgumentException("capture logs: it needs Logback behind SLF4J, but found " + backEnd);
        }
        // If Logback misses it now, the first run mends that before it logs.
        LogbackTap.attachTo(loggers);
    }

    /** The run whose handler is on this thread, if its logs are wanted. */
    static @Nullable Run run() {
        return RUN.get();
    }

    @Override
    public void aroundRun(Run run, Next next) throws Exception {
        LogbackTap.attachTo(LoggerFactory.getILoggerFactory());
        RUN.set(run);
        try {
            next.proceed();
        } finally {
            RUN.remove();
        }
    }
}
