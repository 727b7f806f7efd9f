package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Budget;
import dev.baton.sim.memory.Draft;
import org.junit.jupiter.api.Test;

/** Standing tasks with no holder, on a real node, in virtual time. */
class FreeTasksTest {
    private final CalmCluster cluster = new CalmCluster();

    private void insert(int weight) {
        Draft draft = new Draft(null, "job", TaskGenerator.DISTANT_SCHEDULE);
        draft.weight = weight;
        draft.payload = "x".repeat(2000);
        cluster.commit(user -> user.insert(draft));
    }

    /** One payload fills a transaction, and heavy tasks are dealt first. */
    @Test
    void aStreamOfOneKindDoesNotKeepAnotherOut() {
        cluster.budget = new Budget(5, 100, 4000);
        cluster.start("a");
        cluster.roundTripMillis = 5;
        insert(30);
        insert(30);
        insert(1);

        cluster.beforeStatement = what -> {
            if (what.equals("survey")) {
                insert(30);
            }
        };

        cluster.pass(5);
        assertThat(cluster.db.task(3).state().lease().holder()).isEqualTo("a");
    }
}
