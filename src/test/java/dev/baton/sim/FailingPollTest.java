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
    private int mostClaimed;

    @BeforeEach
    void start() {
        cluster.budget = new Budget(5, 100, 1 << 20);
        cluster.threads = 4;
        cluster.start("a");
        cluster.pass(1);
    }

    @Test
    void itTakesNoJobsBeyondItsHorizon() {
        fail("poll");
        cluster.pass(3);
        cluster.enqueue(JOBS, (draft, i) -> draft.runAt = cluster.time.instant());
        cluster.pass(5);

        assertThatNoneWasTakenAndAllRunLater();
    }

    /** The poll tells the dispatcher of a pause, once it has read the limits. Its horizon lasts over a second more. */
    @Test
    void itTakesNoJobsUntilItHasHeardThatAPauseIsOver() {
        pause(true);
        cluster.commit(user -> user.limit("other", "", 1, null, false, false));
        cluster.enqueue(JOBS, (draft, i) -> {});
        cluster.pass(3);
        fail("digest of limits");
        pause(false);
        cluster.pass(3);

        assertThatNoneWasTakenAndAllRunLater();
    }

    private void fail(String statement) {
        cluster.beforeStatement = what -> {
            cluster.db
                    .survey()
                    .claims()
                    .forEach(claim ->
                            mostClaimed = Math.max(mostClaimed, claim.taskIds().size()));
            if (what.equals(statement)) {
                throw new IllegalStateException(what + " fails");
            }
        };
    }

    private void pause(boolean paused) {
        cluster.commit(user -> user.settings(old -> MemoryUser.with(old, paused, old.election(), old.lease())));
    }

    private void assertThatNoneWasTakenAndAllRunLater() {
        cluster.beforeStatement = what -> {};
        cluster.await(() -> cluster.ended.size() == JOBS);
        assertThat(mostClaimed).isZero();
    }
}
