package dev.baton.bench;

import dev.baton.testing.NodeProcess;
import dev.baton.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Baton's node processes on a fresh schema, named node-1, node-2 and so on, and what its tables say of them. */
final class ProcessCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    final TestDatabase db = TestDatabase.migrated();
    private final List<NodeProcess> nodes = new ArrayList<>();

    /** Starts a node for each number of threads, and waits until they have joined. */
    void join(List<Integer> threads, String... options) {
        for (int count : threads) {
            List<String> all = new ArrayList<>(List.of(options));
            all.add("--threads=" + count);
            nodes.add(NodeProcess.builder(db, "node-" + (nodes.size() + 1), all.toArray(String[]::new))
                    .jvmFlags("-Xmx256m")
                    .start());
        }
        Trial.require(PATIENCE, "the nodes have joined", () -> nodes.stream().allMatch(NodeProcess::hasJoined));
        // A node learns of its peers at its next heartbeat.
        Trial.sleepUntil(Instant.now().plusSeconds(2));
    }

    /** Inserts rows of name, handler, payload, schedule and pin in one statement, and waits until all are held. */
    void insert(List<Object[]> tasks) {
        db.update(
                "INSERT INTO baton_tasks (name, handler, payload, schedule, pin) VALUES "
                        + tasks.stream().map(task -> "(?, ?, ?, ?, ?)").collect(Collectors.joining(", ")),
                tasks.stream().flatMap(Arrays::stream).toArray());
        await("every task is held", "SELECT COUNT(*) = 0 FROM baton_tasks WHERE holder IS NULL OR holder <> pin");
    }

    /** Removes the pins so shortly before the instant that the tasks are still where the pins put them. */
    void unpinBefore(Instant instant) {
        Trial.sleepUntil(instant.minusSeconds(2));
        db.update("UPDATE baton_tasks SET pin = NULL WHERE pin IS NOT NULL");
    }

    /** Waits until the query gives a number other than 0. It looks seldom, to leave the processors to the nodes. */
    void await(String what, String query, Object... values) {
        Trial.require(PATIENCE, what, () -> {
            Trial.sleepUntil(Instant.now().plusMillis(250));
            return db.count(query, values) != 0;
        });
    }

    /** Waits for 10 s without a move, which is longer than a new node waits before it takes tasks. */
    void awaitStill() {
        Trial.sleepUntil(Instant.now().plusSeconds(10));
        await(
                "nothing moves",
                "SELECT COUNT(*) = 0 FROM baton_events"
                        + " WHERE kind = 'move' AND created_at > UTC_TIMESTAMP(6) - INTERVAL 10 SECOND");
    }

    /** How many tasks whose names begin so each node holds, as in "16, 16, 16". */
    String held(String prefix) {
        return db.string("""
                SELECT GROUP_CONCAT((SELECT COUNT(*) FROM baton_tasks t WHERE t.holder = n.name AND t.name LIKE ?)
                  ORDER BY n.name SEPARATOR ', ') FROM baton_nodes n""", prefix + "%");
    }

    /** The moves in that time by reason, as in "12 balance, 3 pin". */
    String moves(Instant from, Instant until) {
        List<String> counts = db.column(String.class, """
                SELECT CONCAT_WS(' ', COUNT(*), reason) FROM baton_events
                WHERE kind = 'move' AND created_at >= ? AND created_at < ?
                GROUP BY reason ORDER BY reason""", utc(from), utc(until));
        return counts.isEmpty() ? "0" : String.join(", ", counts);
    }

    static LocalDateTime utc(Instant time) {
        return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }

    @Override
    public void close() {
        nodes.forEach(NodeProcess::close);
        db.close();
    }
}
