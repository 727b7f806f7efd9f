package dev.baton.handlers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Looks at real processes, by other means than the handler's own. */
final class Processes {
    private Processes() {}

    static ConditionFactory soon() {
        return Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(15));
    }

    /** Waits for a script to write a line of process ids. */
    static List<String> awaitIds(Path file) throws IOException {
        soon().until(() -> Files.exists(file) && Files.readString(file).endsWith("\n"));
        return List.of(Files.readString(file).strip().split(" "));
    }

    /** How many of the processes exist and are not zombies. */
    static long running(List<String> ids) throws IOException {
        Process ps = new ProcessBuilder("ps", "-o", "stat=", "-p", String.join(",", ids)).start();
        return new String(ps.getInputStream().readAllBytes(), UTF_8)
                .lines()
                .filter(state -> !state.strip().startsWith("Z"))
                .count();
    }

    /** Signals a process, or a group by its negated id. */
    static void signal(String name, long id) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + id)
                        .start()
                        .waitFor())
                .isZero();
    }
}
