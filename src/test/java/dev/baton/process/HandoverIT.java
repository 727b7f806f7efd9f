package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.NodeProcess;
import dev.baton.testing.TcpProxy;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The promises with a time limit, which is why it has the machine to itself. */
@Isolated
class HandoverIT extends ProcessTest {
    private static final int TASKS = 2000;

    @Test
    void joinersTakeTheirSharesAndSurvivorsTakeOverFromEachKindOfDeath() {
        db.insertTasks(TASKS - 100, "slow-", "noop", null, "@every 1m");
        db.insertTasks(100, "quick-", "noop", null, "@every 1s");
        TcpProxy toA = cluster.proxy();
        NodeProcess a = fleet.start(NodeProcess.builder(db, "a").through(toA));
        cluster.awaitHeld(Map.of("a", (long) TASKS));

        NodeProcess b = fleet.start("b");
        Fleet.awaitJoined(b, fleet.start("c"), fleet.start("d"));
        LocalDateTime live = fleet.time("SELECT MAX(joined_at) FROM baton_nodes");
        awaitSharedBy(4);
        cluster.awaitHeartbeats(2);
        awaitSharedBy(4);
        long moves = cluster.moves();
        double even = Fleet.seconds(live, lastMove());
        long fewest = TASKS * 3 / 4;
        System.out.printf(
                "Even %.1f s after three joined: %s, in %d moves (fewest %d)%n", even, cluster.held(), moves, fewest);
        assertThat(even).isLessThanOrEqualTo(10);
        assertThat(moves).isLessThanOrEqualTo(fewest * 105 / 100);

        // Its start and its settling are also the time in which nothing else must move.
        TcpProxy toE = cluster.proxy();
        NodeProcess e = fleet.start(NodeProcess.builder(db, "e").through(toE));
        LocalDateTime death = killWhen(e, toE, "holder IS NULL AND candidate = 'e'");
        assertThat(db.count("SELECT COUNT(*) FROM baton_events WHERE kind = 'move' AND created_at < ?", death))
                .isEqualTo(moves);
        assertTakenOver("The candidate died after a release", "e", death, 4);

        death = fleet.now();
        b.kill();
        assertTakenOver("kill -9", "b", death, 3);

        db.update("DELETE FROM baton_tasks WHERE holder = 'd' AND name LIKE 'slow%' LIMIT 300");
        death = killWhen(a, toA, "holder = 'a' AND candidate IS NOT NULL");
        assertTakenOver("The holder died after a mark", "a", death, 2);
    }

    /** Looks before each of the node's requests, so it dies before it can act on the first row that matches. */
    private LocalDateTime killWhen(NodeProcess node, TcpProxy network, String condition) {
        String matching = "SELECT COUNT(*) FROM baton_tasks WHERE lane IN (3, 5) AND " + condition;
        AtomicReference<LocalDateTime> death = new AtomicReference<>();
        network.watch(request -> {
            synchronized (death) {
                if (death.get() == null && db.count(matching) > 0) {
                    LocalDateTime now = fleet.now();
                    node.kill();
                    network.refuse();
                    death.set(now);
                }
            }
        });
        return await().until(death::get, Objects::nonNull);
    }

    private void assertTakenOver(String what, String dead, LocalDateTime death, int survivors) {
        await().until(() -> "dead".equals(db.string("SELECT state FROM baton_nodes WHERE name = ?", dead)));
        awaitSharedBy(survivors);
        // Later moves count too: the limit is for the tasks to be shared, not only held.
        double seconds = Fleet.seconds(death, lastMove());
        System.out.printf("%s: held again after %.1f s, as %s%n", what, seconds, cluster.held());
        assertThat(seconds).as(what).isBetween(0.0, 8.0);
        assertThat(cluster.held()).doesNotContainKey(dead);
    }

    private void awaitSharedBy(int nodes) {
        long tasks = db.count("SELECT COUNT(*) FROM baton_tasks");
        await().untilAsserted(() -> {
            assertThat(cluster.held().values()).hasSize(nodes).allMatch(held -> held <= 1.1 * tasks / nodes);
            assertThat(db.count("SELECT COUNT(*) FROM baton_tasks WHERE holder IS NULL OR candidate IS NOT NULL"))
                    .isZero();
        });
    }

    private LocalDateTime lastMove() {
        return fleet.time("SELECT MAX(created_at) FROM baton_events WHERE kind = 'move'");
    }
}
