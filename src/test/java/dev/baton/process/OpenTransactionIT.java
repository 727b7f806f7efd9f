package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.TcpProxy;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The server cannot tell a frozen node from a silent network: either way the connection stays open. */
@Isolated
class OpenTransactionIT extends ProcessTest {
    /** One falls silent in a commit of a group of results, and one in a handler's own transaction. */
    @Test
    void nodesThatFallSilentWhileTheyLockTheirRowsLoseThemSoonAfterTheirLeases() {
        Map<String, LocalDateTime> silences = new LinkedHashMap<>();
        for (String handler : List.of("noop", "sql")) {
            TcpProxy network = cluster.proxy();
            cluster.start(handler, network.dataSource(8), node -> node.allow("sql"));
            db.update(
                    "INSERT INTO baton_tasks (name, handler, payload, schedule, tag) VALUES (?, ?, 'DO 1', '@every 1s', ?)",
                    handler,
                    handler,
                    handler);
            cluster.awaitRuns(handler, "succeeded", 1);
            silences.put(handler, silenceBeforeACommit(network));
            String id = cluster.task(handler, "id");
            assertThat(db.rows("SELECT id FROM baton_tasks WHERE id = ? FOR UPDATE SKIP LOCKED", Long.valueOf(id)))
                    .as("the row, unless it is locked")
                    .isEmpty();
            cluster.start(handler + "-heir", node -> node.allow("sql").tag(handler));
        }

        cluster.awaitHeld(Map.of("noop-heir", 1L, "sql-heir", 1L));
        silences.forEach((task, silence) -> {
            double seconds = Fleet.seconds(
                    silence,
                    fleet.time("SELECT created_at FROM baton_events WHERE kind = 'move' AND task_name = ?", task));
            System.out.printf("Silent with a row lock (%s): held again after %.1f s%n", task, seconds);
            assertThat(seconds).as("the lease is 6 s").isLessThan(10);
        });
    }

    private LocalDateTime silenceBeforeACommit(TcpProxy network) {
        AtomicReference<LocalDateTime> silence = new AtomicReference<>();
        AtomicReference<Thread> writer = new AtomicReference<>();
        // The proxy serves each connection on a thread of its own.
        network.watch(request -> {
            if (request.contains("baton_runs") && request.contains("succeeded")) {
                writer.set(Thread.currentThread());
            } else if (request.endsWith("COMMIT")
                    && Thread.currentThread().equals(writer.get())
                    && silence.compareAndSet(null, fleet.now())) {
                network.blackHole();
            }
        });
        return await().until(silence::get, Objects::nonNull);
    }
}
