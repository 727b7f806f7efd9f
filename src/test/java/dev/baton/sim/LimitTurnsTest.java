package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Handler;
import dev.baton.Run;
import dev.baton.model.Budget;
import dev.baton.model.CommandRow;
import dev.baton.sim.memory.Draft;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Work that only one node can do gets its share of a limit, and work that must wait is left alone. In virtual time. */
class LimitTurnsTest {
    private final CalmCluster cluster = new CalmCluster();
    private final List<Long> started = new ArrayList<>();

    @BeforeEach
    void noteStarts() {
        cluster.runMillis = task -> {
            started.add(task);
            return 50;
        };
    }

    private void keepBusy(String node, boolean recurring) {
        if (recurring) {
            cluster.insert(60, "@every 1s", (task, index) -> task.pin = node);
        } else {
            cluster.enqueue(60, (job, index) -> job.pin = node);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1/s,  12, false, false",
        "1/s,  12, true,  false",
        "1/s,  12, true,  true",
        "1/5s, 40, true,  false",
        "20/s, 4,  true,  false",
        "20/s, 4,  true,  true"
    })
    void nodesWithWorkOfTheirOwnShareARate(String rate, int seconds, boolean recurringOnA, boolean recurringOnB) {
        cluster.commit(user -> user.limit("job", "", null, rate, false, false));
        cluster.start("a");
        cluster.pass(0.1);
        cluster.start("b");
        keepBusy("a", recurringOnA);
        cluster.pass(2);
        keepBusy("b", recurringOnB);
        cluster.pass(1);
        started.clear();
        cluster.pass(seconds);
        long onB = started.stream().filter(task -> task > 60).count();
        assertThat((double) onB / started.size()).isBetween(0.3, 0.7);
    }

    @Test
    void theJobsAheadOfAnUrgentOneInItsKeyGoBeforeOtherKeys() {
        cluster.commit(user -> {
            user.limit("job", "", 1, null, false, false);
            user.limit("job", "*", null, null, true, false);
        });
        cluster.enqueue(20, (job, index) -> {
            job.queueKey = "key " + index / 10;
            job.priority = index == 19 ? 5 : 0;
        });
        cluster.start("a");
        cluster.await(() -> started.size() == 20);
        // Jobs of the other key may fill in while the urgent key waits for a result to be stored.
        assertThat(started.indexOf(20L)).isLessThan(started.indexOf(10L));
    }

    @ParameterizedTest
    @CsvSource({"true, false,", "false, true,", "false, false, 0"})
    void aRevivedJobThatMayNotStartDoesNotHoldUpADrain(boolean ordered, boolean paused, Integer concurrency) {
        cluster.commit(user -> user.limit("job", "", concurrency, null, ordered, paused));
        cluster.enqueue(2, (job, index) -> {
            job.payload = index == 0 ? "old" : "new";
            job.runAt = cluster.time.instant().plusSeconds(index == 0 ? 3600 : 3);
        });
        letAnOldBuildRefuse(2, 4);

        cluster.start("new");
        cluster.await(() -> cluster.db.task(2).state().review().active());
        cluster.command("drain", "new");
        cluster.await(() -> cluster.progress().status() == CommandRow.Status.DONE);
        assertThat(started).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"mail,", "job, 1"})
    void aNodeRevivesNoMoreJobsThanItCanStartSoon(String queue, Integer concurrency) {
        cluster.commit(user -> user.limit(queue, "", concurrency, null, false, false));
        revive((job, index) -> job.queue = queue, 60_000);
        assertThat(heldJobs()).isBetween(2L, 10L);
    }

    @Test
    void aKeyAtItsLimitKeepsNoOtherKeysJobInvalid() {
        cluster.commit(user -> user.limit("job", "*", 1, null, false, false));
        revive((job, index) -> job.queueKey = index < 199 ? "busy" : "other", 60_000);
        assertThat(cluster.db.task(200).state().activity().runningSince()).isNotNull();
    }

    @Test
    void aKeyUnderASlowRateLeavesSlotsForAnotherKeysRevivedJob() {
        cluster.commit(user -> user.limit("job", "busy", null, "1/s", false, false));
        cluster.budget = new Budget(80, 1000, 1 << 20);
        revive((job, index) -> job.queueKey = index < 199 ? "busy" : "other", 1);
        assertThat(cluster.db.task(200)).isNull();
    }

    @Test
    void revivedJobsOfManyKeysStayWithinTheBoundOnSlots() {
        cluster.commit(user -> user.limit("job", "*", null, "1/h", false, false));
        cluster.budget = new Budget(20, 400, 1 << 20);
        revive((job, index) -> job.queueKey = "key" + index / 5, 1);
        assertThat(heldJobs()).isBetween(2L, (long) cluster.budget.jobs());
    }

    @Test
    void recurringTasksThatWaitForALimitKeepNoJobInvalid() {
        cluster.commit(user -> user.limit("job", "", 1, null, false, false));
        cluster.threads = 4;
        cluster.runMillis = task -> 200;
        enqueueRefusedJobs(20, (job, index) -> {});

        cluster.commit(
                user -> IntStream.range(0, 50).forEach(index -> user.insert(new Draft(null, "job", "@after 1s"))));
        cluster.start("new");
        cluster.await(() -> cluster.db.task(20) == null);
    }

    /** Quick runs let it take many ahead, and then a long one keeps its only thread. */
    @Test
    void aNodeThatHoldsMoreRevivedJobsThanAPollListsTakesNoFurtherOnes() {
        enqueueRefusedJobs(200, (job, index) -> {});
        cluster.budget = new Budget(20, 8, 1 << 20);
        cluster.threads = 1;
        cluster.runMillis = task -> cluster.ended.size() < 5 ? 1 : 60_000;
        cluster.start("new");
        cluster.pass(30);
        assertThat(heldJobs()).isBetween(10L, cluster.budget.jobs() + 1L);
    }

    private long heldJobs() {
        return LongStream.rangeClosed(1, 200)
                .mapToObj(cluster.db::task)
                .filter(job -> job != null && job.state().lease().holder() != null)
                .count();
    }

    /** An old build refuses 200 jobs, and then a new one with four threads has 15 s. */
    private void revive(ObjIntConsumer<Draft> change, long runMillis) {
        enqueueRefusedJobs(200, change);
        cluster.threads = 4;
        cluster.runMillis = task -> runMillis;
        cluster.start("new");
        cluster.pass(15);
    }

    private void enqueueRefusedJobs(int count, ObjIntConsumer<Draft> change) {
        cluster.enqueue(count, (job, index) -> {
            job.payload = "new";
            job.runAt = cluster.time.instant().plusSeconds(5);
            change.accept(job, index);
        });
        letAnOldBuildRefuse(count, 6);
    }

    /** Runs a node of an old build for so many seconds, by when it must have made this job invalid. */
    private void letAnOldBuildRefuse(long id, int seconds) {
        Handler newBuild = cluster.handler;
        cluster.handler = new OldBuild();
        cluster.start("old");
        cluster.pass(seconds);
        cluster.stop("old");
        assertThat(cluster.db.task(id).state().review().active()).isFalse();
        cluster.handler = newBuild;
    }

    private static final class OldBuild implements Handler {
        @Override
        public void run(Run run) {}

        @Override
        public void check(String payload) {
            if (payload.equals("new")) {
                throw new IllegalArgumentException("it has the new format");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"true,", "false,1/h"})
    void noJobOfAnOrderedQueueIsTakenWhileTheKeyOfTheFirstMustWait(boolean paused, String rate) {
        cluster.commit(user -> {
            user.limit("job", "", null, null, true, false);
            user.limit("job", "key 0", null, rate, false, paused);
        });
        cluster.start("a");
        cluster.enqueue(20, (job, index) -> job.queueKey = "key " + index / 5);
        cluster.pass(4);
        cluster.rows.clear();
        cluster.pass(4);
        assertThat(cluster.rows).doesNotContainKey("lock ready jobs");

        cluster.commit(user -> user.removeLimit("job", "key 0"));
        cluster.pass(4);
        assertThat(started).hasSize(20).isSorted();
    }
}
