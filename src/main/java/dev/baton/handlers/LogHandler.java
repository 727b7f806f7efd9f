package dev.baton.handlers;

import dev.baton.Handler;
import dev.baton.Run;
import dev.baton.model.Words;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the payload to the node's log and to the run's output. */
final class LogHandler implements Handler {
    private static final Logger LOG = LoggerFactory.getLogger(LogHandler.class);
    private static final int MAX_LINE = 2000;

    /** These would let a payload forge log lines or drive the reader's terminal. */
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

    @Override
    public void run(Run run) {
        String task = run.taskName() == null ? "#" + run.taskId() : run.taskName();
        String line = Words.cut(task + ": " + run.payload(), MAX_LINE);
        LOG.info("{}", CONTROLS.matcher(line).replaceAll(" "));
        run.output(run.payload());
    }
}
