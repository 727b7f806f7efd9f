package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Budget;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.RunRow;
import dev.baton.sim.memory.Draft;
import dev.baton.sim.memory.MemoryUser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A result whose waiters are too large to be judged in one transaction. In virtual time. */
class LargeWaitersTest {
    private final CalmCluster cluster = new CalmCluster();

    private void waiter(String rule) {
        Draft draft = new Draft(null, "job", null);
        draft.flow = "f";
        draft.needs = "go";
        draft.needsRule = rule;
        draft.payload = "x".repeat(600);
        cluster.commit(user -> user.insert(draft));
    }

    /** Two fill a transaction, and the first ones go on waiting. A batch has five. */
    @ParameterizedTest
    @ValueSource(ints = {3, 12})
    void theLastWaiterIsJudgedToo(int ahead) {
        cluster.budget = new Budget(5, 100, 4000);
        cluster.start("a");
        for (int i = 0; i < ahead; i++) {
            waiter("succeeded");
        }
        waiter("failed");
        cluster.pass(3);
        cluster.commit(user -> user.signal(new QualifiedName("f", "go"), ResultRow.Ending.FAILED, null));
        cluster.pass(3);
        assertThat(cluster.db.tasks()).hasSize(ahead);
        assertThat(cluster.db.freshResults()).isEmpty();
    }

    /** Waits are read in the order of a hash, and the results in one batch have more of them than are read. */
    @ParameterizedTest
    @CsvSource({"5, 200", "30, 500"})
    void aResultIsNotOvertakenForAsLongAsThereIsABacklog(int batch, int flows) {
        cluster.budget = new Budget(batch, 100, 1 << 20);
        cluster.start("a");
        cluster.enqueue(3 * flows, (draft, i) -> {
            draft.flow = "f" + i / 3;
            draft.needs = "go, never";
        });
        cluster.await(() -> cluster.db.waits().size() == 6 * flows);
        cluster.pass(10);
        cluster.stallWork("a", 1);
        for (int i = 0; i < flows; i++) {
            QualifiedName name = new QualifiedName("f" + i, "go");
            cluster.commit(user -> user.signal(name, ResultRow.Ending.SUCCEEDED, null));
            cluster.pass(0.001);
        }
        List<Integer> overtakers = new ArrayList<>();
        cluster.beforeStatement = what -> {
            int[] fresh = cluster.db.freshResults().stream()
                    .mapToInt(result -> Integer.parseInt(result.key().flow().substring(1)))
                    .sorted()
                    .toArray();
            if (fresh.length > 0) {
                overtakers.add(flows - fresh[0] - fresh.length);
            }
        };

        cluster.await(() -> cluster.db.freshResults().isEmpty());
        assertThat(Collections.max(overtakers)).isLessThan(2 * batch);
    }

    /** The results have one stamp, and no two of them fit in a batch with their waiters. */
    @ParameterizedTest
    @ValueSource(strings = {"a", "a b", "a c", "a b c"})
    void lockedWaitersHoldUpNoOtherResult(String stuck) {
        cluster.budget = new Budget(5, 100, 1 << 20);
        cluster.start("a");
        List<String> flows = List.of("a", "b", "c", "d");
        cluster.enqueue(3 * flows.size(), (draft, i) -> {
            draft.flow = flows.get(i / 3);
            draft.needs = "go";
        });
        cluster.pass(3);
        MemoryUser person = cluster.db.user();
        List<String> locked = List.of(stuck.split(" "));
        locked.forEach(
                flow -> assertThat(person.tryLock(3L * flows.indexOf(flow) + 1)).isTrue());

        cluster.commit(user ->
                flows.forEach(flow -> user.signal(new QualifiedName(flow, "go"), ResultRow.Ending.SUCCEEDED, null)));
        cluster.await(() -> cluster.db.tasks().size() == locked.size());
        person.transaction().commit();
        cluster.await(() -> cluster.ended.size() == 3 * flows.size());
    }

    /** Two results have more waiters between them than fit in a batch. A person keeps those of the older one locked. */
    private void signalBehindLockedWaiters() {
        cluster.budget = new Budget(5, 100, 1 << 20);
        cluster.start("a");
        cluster.enqueue(6, (draft, i) -> {
            draft.flow = i < 3 ? "locked" : "other";
            draft.needs = "go";
            draft.needsRule = "failed";
        });
        cluster.pass(3);
        assertThat(List.of(1L, 2L, 3L)).allMatch(cluster.db.user()::tryLock);
        cluster.commit(LargeWaitersTest::signalBoth);
    }

    private static void signalBoth(MemoryUser user) {
        user.signal(new QualifiedName("locked", "go"), ResultRow.Ending.FAILED, null);
        user.signal(new QualifiedName("other", "go"), ResultRow.Ending.FAILED, null);
    }

    private void awaitTheOthers() {
        cluster.await(() -> cluster.ended.size() == 3);
        assertThat(cluster.ended).extracting(RunRow::taskId).containsExactlyInAnyOrder(4L, 5L, 6L);
    }

    @Test
    void aResultKeepsItsPlaceWhenItIsSignalledAgain() {
        signalBehindLockedWaiters();
        cluster.beforeStatement = what -> {
            if (what.equals("find fresh results")) {
                cluster.commit(user -> user.signal(
                        new QualifiedName("other", "go"), ResultRow.Ending.FAILED, "at " + cluster.time.now()));
            }
        };

        awaitTheOthers();
    }

    /** A write that changes nothing locks the rows, as another node would. */
    @Test
    void aResultKeepsItsPlaceWhileItIsLockedInEveryOtherRound() {
        signalBehindLockedWaiters();
        List<MemoryUser> holding = new ArrayList<>();
        cluster.beforeStatement = what -> {
            if (!what.equals("find fresh results")) {
                return;
            }
            if (holding.isEmpty()) {
                holding.add(cluster.db.user());
                signalBoth(holding.get(0));
            } else {
                holding.remove(0).transaction().commit();
            }
        };

        awaitTheOthers();
    }

    /** The result is fresh again at every round, and its two waiters fill a transaction. */
    @Test
    void waitersThatAreJudgedInEveryRoundDoNotKeepANewMemberOut() {
        cluster.budget = new Budget(5, 100, 4000);
        cluster.start("a");
        waiter("succeeded");
        waiter("succeeded");
        cluster.pass(3);
        cluster.beforeStatement = what -> {
            if (what.equals("survey")) {
                cluster.commit(user ->
                        user.signal(new QualifiedName("f", "go"), ResultRow.Ending.FAILED, "at " + cluster.time.now()));
            }
        };

        cluster.enqueue(1, (draft, i) -> draft.flow = "other");
        cluster.await(() -> !cluster.ended.isEmpty());
        assertThat(cluster.ended).extracting(RunRow::taskId).containsExactly(3L);
    }
}
