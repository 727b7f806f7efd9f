package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Budget;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a backlog of plain jobs costs, in statements and in virtual time. */
class BacklogCostTest {
    private static final String UPDATES = "update tasks";

    private final CalmCluster cluster = new CalmCluster();
    private final List<Long> started = new ArrayList<>();

    @Test
    void aBacklogOfDelayedJobsIsWrittenOnlyByItsReview() {
        cluster.budget = new Budget(200, 1000, 1 << 20);
        cluster.threads = 32;
        cluster.start("a");
        cluster.enqueue(6000, (draft, i) -> draft.runAt = cluster.time.instant().plusSeconds(5));
        cluster.await(() -> cluster.db.tasks().isEmpty());
        assertThat(cluster.ended).hasSize(6000);
        assertThat(cluster.rows.get(UPDATES)).isBetween(6000L, 8000L);
    }

    @Test
    void aQuickRunIsWrittenToTheHistoryOnceAlsoIfItsStartMustBeRecorded() {
        cluster.threads = 32;
        cluster.runMillis = task -> 20;
        cluster.start("a");
        cluster.enqueue(2000, (draft, i) -> draft.delivery = i < 1000 ? "at_least_once" : "at_most_once");
        cluster.await(() -> cluster.db.tasks().isEmpty());
        assertThat(cluster.rows.get("save runs")).isEqualTo(2000);
        assertThat(cluster.rows.get(UPDATES)).isEqualTo(1000);
    }

    @Test
    void aBacklogOfLimitedKeysIsMostlyClaimed() {
        cluster.budget = new Budget(200, 1000, 1 << 20);
        cluster.threads = 32;
        cluster.start("a");
        cluster.commit(user -> user.limit("mail", "*", 2, null, false, false));
        cluster.enqueue(4000, (draft, i) -> {
            draft.queue = "mail";
            draft.queueKey = "tenant-" + i % 100;
        });
        cluster.await(() -> cluster.db.tasks().isEmpty());
        assertThat(cluster.ended).hasSize(4000);
        assertThat(cluster.rows.getOrDefault(UPDATES, 0L)).isLessThan(1000);
    }

    @Test
    void aBacklogThatFillsBatchAfterBatchStillLetsAHigherPriorityAheadAndALowerOneFollow() {
        cluster.budget = new Budget(20, 1000, 1 << 20);
        cluster.runMillis = task -> {
            started.add(task);
            return 1;
        };
        cluster.start("a");
        cluster.enqueue(3000, (draft, i) -> draft.priority = 0);
        cluster.enqueue(1, (draft, i) -> draft.priority = -1);
        cluster.await(() -> started.size() > 200);
        int before = started.size();
        cluster.enqueue(1, (draft, i) -> draft.priority = 1);
        cluster.await(() -> cluster.db.tasks().isEmpty());

        assertThat(started.indexOf(3002L)).isBetween(before, before + 100);
        assertThat(started).hasSize(3002).endsWith(3001L);
    }
}
