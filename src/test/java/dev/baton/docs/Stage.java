package dev.baton.docs;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.Handler;
import dev.baton.Run;
import dev.baton.handlers.BuiltIns;
import dev.baton.testing.TestCluster;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where one page's examples run: a fresh schema with {@code worker-1} and each other worker that they name. */
final class Stage implements AutoCloseable {
    private static final Pattern WORKER = Pattern.compile("\\bworker-\\d\\b");

    private final List<String> names;
    private final List<Baton> nodes = new ArrayList<>();
    private TestCluster cluster;
    private List<String> known = List.of();

    Stage(List<Block> blocks) {
        Stream<String> named = blocks.stream()
                .flatMap(block -> WORKER.matcher(block.text()).results())
                .map(MatchResult::group);
        names = Stream.concat(Stream.of("worker-1"), named).distinct().toList();
    }

    /** Set up when first needed, as many pages have nothing to run. */
    TestDatabase db() {
        if (cluster == null) {
            cluster = new TestCluster();
            names.forEach(name -> nodes.add(cluster.start(name, builder -> {
                BuiltIns.allowed(List.of("shell", "http", "sql"))
                        .forEach((key, real) -> builder.handler(key, idle(real)));
                return builder.handler("invoice", run -> {});
            })));
        }
        return cluster.db;
    }

    Baton node() {
        db();
        return nodes.get(0);
    }

    /** Checks payloads as the real one does, but an example's script or URL is not for a test to call. */
    private static Handler idle(Handler real) {
        return new Handler() {
            @Override
            public void run(Run run) {}

            @Override
            public void check(String payload) {
                real.check(payload);
            }
        };
    }

    void sql(String text) throws SQLException {
        try (Connection connection = db().dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            for (String each : Block.statements(text)) {
                statement.execute(each);
            }
        }
        settle();
    }

    /** Waits until the nodes have dealt with all that was written, and fails if they have found a new fault. */
    void settle() {
        if (cluster == null) {
            return;
        }
        // A job that is due is reviewed only when it is claimed, which may be never; lane 8 holds those.
        await().untilAsserted(() -> assertThat(db().rows("""
                SELECT name FROM baton_tasks WHERE edited_at IS NOT NULL AND (lane <> 8
                  OR tag IS NULL AND handler IN ('shell', 'http', 'sql', 'sleep') AND NOT (SELECT paused FROM baton_cluster))
                UNION ALL SELECT action FROM baton_commands WHERE status IN ('pending', 'running')"""))
                .as("tasks and commands that are still open")
                .isEmpty());
        List<String> before = known;
        known = db().rows("""
                SELECT id, error FROM baton_tasks WHERE state <> 'active'
                UNION ALL SELECT id, result FROM baton_commands WHERE status = 'failed'""").stream().map(Map::toString).toList();
        assertThat(known).as("invalid tasks and failed commands").isSubsetOf(before);
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.afterEach(null);
        }
    }
}
