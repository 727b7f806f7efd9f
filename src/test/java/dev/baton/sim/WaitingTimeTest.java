package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.RunRow;
import dev.baton.sim.memory.Draft;
import dev.baton.sim.memory.MemoryUser;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How long jobs wait for a node, in virtual time. */
class WaitingTimeTest {
    private static final String LOOKS = "existing rows";

    private final CalmCluster cluster = new CalmCluster();

    @ParameterizedTest
    @CsvSource({"a, 0", "b, 0", "a, 0.3", "b, 1.7"})
    void aJobStartsAtOnceOnTheNodeInWhoseJvmItWasEnqueued(String node, double secondsToCommit) {
        cluster.runMillis = task -> 1000;
        cluster.start("a");
        cluster.start("b");
        cluster.pass(10.1);
        for (int job = 1; job <= 2; job++) {
            MemoryUser user = cluster.db.user();
            long id = user.insert(new Draft(null, "job", null));
            if (secondsToCommit > 0) {
                cluster.node(node).enqueued(id, false);
                cluster.pass(secondsToCommit);
            }
            user.transaction().commit();
            Instant committed = cluster.time.instant();
            if (secondsToCommit == 0) {
                cluster.node(node).enqueued(id, true);
            }
            int jobs = job;
            cluster.await(() -> cluster.ended.stream()
                            .filter(run -> run.finishedAt() != null)
                            .count()
                    == jobs);

            RunRow run = cluster.ended.get(cluster.ended.size() - 1);
            assertThat(run.node()).isEqualTo(node);
            assertThat(Duration.between(committed, run.startedAt())).isLessThan(Duration.ofMillis(20));
        }
    }

    @ParameterizedTest
    @CsvSource({"a", "b"})
    void aJobThatCommitsJustAfterASurveyIsStillThatNodesOwn(String node) {
        cluster.runMillis = task -> 1000;
        cluster.start("a");
        cluster.start("b");
        cluster.pass(10.1);
        MemoryUser user = cluster.db.user();
        long id = user.insert(new Draft(null, "job", null));
        // To the node this is the same as a commit between its survey and its look for jobs.
        cluster.node(node).enqueued(id, true);
        cluster.pass(0.015);
        user.transaction().commit();
        cluster.node(node).nudge();
        cluster.await(() -> cluster.db.tasks().isEmpty());
        assertThat(cluster.ended).extracting(RunRow::node).containsOnly(node);
    }

    @Test
    void aNodeStopsLookingForAJobThatWasRolledBack() {
        cluster.start("a");
        cluster.node("a").enqueued(7, false);
        cluster.pass(31);
        long looks = cluster.statements.get(LOOKS);
        cluster.pass(5);
        assertThat(cluster.statements.get(LOOKS)).isEqualTo(looks).isBetween(100L, 1200L);
    }

    @ParameterizedTest
    @CsvSource({"20, 0.9", "80, 0.6"})
    void aDistantDatabaseLeavesTheThreadsMostlyBusy(long roundTripMillis, double share) {
        cluster.threads = 32;
        cluster.runMillis = task -> 100;
        cluster.start("a");
        cluster.commit(user -> {
            for (int i = 0; i < 9000; i++) {
                user.insert(new Draft(null, "job", null));
            }
        });
        cluster.roundTripMillis = roundTripMillis;
        cluster.pass(12);
        Instant from = cluster.time.instant();
        cluster.pass(13);
        long started = cluster.ended.stream()
                .filter(run -> run.finishedAt() != null
                        && run.startedAt().isAfter(from)
                        && run.startedAt().isBefore(from.plusSeconds(10)))
                .count();
        assertThat(started / 3200.0).isGreaterThan(share);
    }

    /** The recurring tasks take every thread as it comes free, so there is never one to spare. */
    @Test
    void jobsGoOnBehindALongOneWhileRecurringTasksOverloadTheNode() {
        int recurring = 20;
        cluster.threads = 8;
        cluster.runMillis = task -> task <= recurring ? 900 + task : task == recurring + 1 ? 3_600_000 : 300;
        cluster.start("a");
        cluster.insert(recurring, "@every 1s", (draft, i) -> draft.misfire = "all");
        cluster.pass(5);
        cluster.enqueue(30, (draft, i) -> {});

        cluster.await(() ->
                cluster.ended.stream().filter(run -> run.taskId() > recurring).count() >= 10);
        assertThat(cluster.db.task(recurring + 1).state().activity().runningSince())
                .isNotNull();
    }
}
