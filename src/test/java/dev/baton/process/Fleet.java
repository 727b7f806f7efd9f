package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.NodeProcess;
import dev.baton.testing.TestDatabase;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The node processes of one test, which end with it. */
final class Fleet implements AfterEachCallback {
    private final TestDatabase db;
    private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();

    Fleet(TestDatabase db) {
        this.db = db;
    }

    NodeProcess start(String name, String... options) {
        return start(NodeProcess.builder(db, name, options));
    }

    NodeProcess start(NodeProcess.Builder builder) {
        NodeProcess node = builder.start();
        nodes.add(node);
        return node;
    }

    static void awaitJoined(NodeProcess... nodes) {
        for (NodeProcess node : nodes) {
            // A dozen JVMs may be starting on two cores.
            await().atMost(Duration.ofMinutes(3)).until(() -> node.hasJoined() || !node.isAlive());
            assertThat(node.isAlive()).as(node::log).isTrue();
        }
    }

    /** A time that the database has, so that no figure depends on how soon the test looks. */
    LocalDateTime time(String sql, Object... args) {
        return db.column(LocalDateTime.class, sql, args).get(0);
    }

    LocalDateTime now() {
        return time("SELECT UTC_TIMESTAMP(6)");
    }

    static double seconds(LocalDateTime from, LocalDateTime to) {
        return Duration.between(from, to).toMillis() / 1000.0;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        nodes.forEach(NodeProcess::close);
    }
}
