package dev.baton;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.core.helpers.NOPAppender;
import ch.qos.logback.core.spi.AppenderAttachable;
import ch.qos.logback.core.util.COWArrayList;
import dev.baton.testing.ClusterTest;
import java.lang.reflect.Field;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLoggerFactory;

@ResourceLock("log capture")
class LogCaptureTest extends ClusterTest {
    private static final Logger LOG = LoggerFactory.getLogger("com.example.Importer");

    private static void work(Run run) throws InterruptedException {
        LOG.debug("too fine");
        LOG.warn("row {} is odd", 7, new IllegalStateException("odd"));
        Thread other = new Thread(() -> LOG.info("of another thread"));
        other.start();
        other.join();
        run.output("done");
    }

    private String output(String task) {
        cluster.awaitOutcomes(task, "succeeded");
        return db.string("SELECT output FROM baton_runs WHERE task_name = ?", task);
    }

    @Test
    void whatAHandlerLogsIsInItsOutputOnlyIfThatIsWanted() {
        ((ch.qos.logback.classic.Logger) LOG).setLevel(Level.INFO);
        TaskInterceptor logs = new TaskInterceptor() {
            @Override
            public void aroundRun(Run run, Next next) throws Exception {
                LOG.info("intercepted");
                next.proceed();
            }
        };
        cluster.start("a", node -> node.captureLogs(true).interceptor(logs).handler("on", LogCaptureTest::work));
        cluster.start("b", node -> node.handler("off", LogCaptureTest::work));
        cluster.add("on", "on", null, null);
        cluster.add("off", "off", null, null);
        db.update("INSERT INTO baton_tasks (name, handler, payload, tag) VALUES ('built in', 'log', 'plain', 'a')");

        assertThat(output("on"))
                .containsPattern("^[\\d:.]{12}Z INFO Importer: intercepted\n")
                .contains("WARN Importer: row 7 is odd\njava.lang.IllegalStateException: odd")
                .doesNotContain("too fine", "another thread")
                .endsWith("\ndone");
        assertThat(output("off")).isEqualTo("done");
        assertThat(output("built in")).isEqualTo("plain");
    }

    /** Logback logs to a copy of its list of appenders. A thread that copies the list as one is added misses that for good. */
    @Test
    void aRunIsCapturedAfterLogbackHasMissedTheAppender() throws ReflectiveOperationException {
        ((ch.qos.logback.classic.Logger) LOG).setLevel(Level.INFO);
        cluster.start("a", node -> node.captureLogs(true).handler("on", LogCaptureTest::work));
        Object attached = field(LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME), "aai");
        Object[] copy = ((COWArrayList<?>) field(attached, "appenderList")).asTypedArray();
        copy[Arrays.asList(copy).indexOf(((AppenderAttachable<?>) attached).getAppender("baton-run-output"))] =
                new NOPAppender<>();

        cluster.add("on", "on", null, null);

        assertThat(output("on")).contains("row 7 is odd");
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    @Test
    void theAppenderIsAddedBeforeAnyRun() {
        LoggerContext loggers = new LoggerContext();
        var unused = new LogCapture(loggers);
        assertThat(loggers.getLogger(Logger.ROOT_LOGGER_NAME).getAppender("baton-run-output"))
                .isNotNull();
    }

    @Test
    void anotherBackEndIsRefusedByName() {
        assertThatThrownBy(() -> new LogCapture(new NOPLoggerFactory()))
                .hasMessageContainingAll("needs Logback", "NOPLoggerFactory");
    }
}
