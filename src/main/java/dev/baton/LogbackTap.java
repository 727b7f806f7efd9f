package dev.baton;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.slf4j.ILoggerFactory;

/** The appender behind {@link LogCapture}. */
final class LogbackTap extends UnsynchronizedAppenderBase<ILoggingEvent> {
    private static final LogbackTap TAP = new LogbackTap();
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss.SSSX", Locale.ROOT).withZone(ZoneOffset.UTC);

    private LogbackTap() {}

    /** It is called for each run, since Logback stops and drops its appenders whenever it reads its configuration again. */
    static void attachTo(ILoggerFactory loggers) {
        LoggerContext context = (LoggerContext) loggers;
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        if (!TAP.isStarted()) {
            synchronized (TAP) {
                TAP.setContext(context);
                TAP.setName("baton-run-output");
                TAP.start();
            }
        }
        // This adds no appender twice. It has Logback copy its list anew, since a thread that was logging may have
        // missed it.
        root.addAppender(TAP);
    }

    @Override
    protected void append(ILoggingEvent event) {
        Run run = LogCapture.run();
        if (run == null) {
            return;
        }
        String logger = event.getLoggerName();
        IThrowableProxy thrown = event.getThrowableProxy();
        run.output(TIME.format(Instant.ofEpochMilli(event.getTimeStamp())) + " " + event.getLevel() + " "
                + logger.substring(logger.lastIndexOf('.') + 1) + ": " + event.getFormattedMessage()
                + (thrown == null
                        ? ""
                        : "\n" + ThrowableProxyUtil.asString(thrown).stripTrailing()));
    }
}
