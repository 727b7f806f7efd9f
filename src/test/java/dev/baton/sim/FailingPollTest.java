package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Budget;
import dev.baton.sim.memory.MemoryUser;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node whose poll fails starts nothing, while its other duties go on. It must not hoard ready jobs meanwhile. */
class FailingPollTest {
    private static final int JOBS = 200;

    private final CalmCluster cluster = new CalmCluster();
    private int mostWaiting;

    @BeforeEach
    void start() {
        cluster.budget = new Budget(5, 100, 1 << 20);
        cluster.threads = 4;
        cluster.start("a");
        cluster.beforeRun = definition ->
                mostWaiting = Math.max(mostWaiting, cluster.node("a").status().waiting());
        cluster.pass(1);
    }

    @Test
    void itTakesNoJobsBeyondItsHorizon() {
        failPolls();
        cluster.pass(3);
        cluster.enqueue(JOBS, (draft, i) -> draft.runAt = cluster.time.instant());
        cluster.pass(5);

        assertThatAllRunWithFewWaiting();
    }

    /** The poll is what tells the dispatcher of a pause, and it backs off from its second failure on. */
    @Test
    void itTakesNoJobsUntilItHasHeardThatAPauseIsOver() {
        pause(true);
        cluster.enqueue(JOBS, (draft, i) -> {});
        cluster.pass(2);
        long polls = cluster.statements.get("poll");
        failPolls();
        cluster.await(() -> cluster.statements.get("poll") == polls + 2);
        pause(false);
        cluster.pass(0.9);

        assertThatAllRunWithFewWaiting();
    }

    private void failPolls() {
        cluster.beforeStatement = what -> {
            if (what.equals("poll")) {
                throw new IllegalStateException("the poll fails");
            }
        };
    }

    private void pause(boolean paused) {
        cluster.commit(user -> user.settings(old -> MemoryUser.with(old, paused, old.election(), old.lease())));
    }

    private void assertThatAllRunWithFewWaiting() {
        cluster.beforeStatement = what -> {};
        cluster.await(() -> cluster.ended.size() == JOBS);
        assertThat(mostWaiting).isLessThanOrEqualTo(cluster.budget.jobs() + cluster.threads);
    }
}
