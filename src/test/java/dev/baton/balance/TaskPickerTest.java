package dev.baton.balance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Crowd;
import dev.baton.model.MovableTask;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TaskPickerTest {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
    private static final Instant LATER = NOW.plusSeconds(600);

    private final List<MovableTask> tasks = new ArrayList<>();

    private void add(int count, String crowd, Instant dueAt, Integer millis) {
        for (int i = 0; i < count; i++) {
            tasks.add(new MovableTask(tasks.size(), 0, crowd, dueAt, millis));
        }
    }

    private static CrowdShares.Node node(int threads, Crowd midnight) {
        return new CrowdShares.Node(threads, Map.of("midnight", midnight));
    }

    private List<MovableTask> pick(int count, CrowdShares.Node from, CrowdShares.Node to) {
        CrowdShares shares = new CrowdShares(Map.of("from", from, "to", to)::get, NOW);
        return TaskPicker.pick(tasks, count, NOW, task -> shares.allows(task, "from", "to"));
    }

    @Test
    void everyCrowdGivesItsPart() {
        add(300, "noon", LATER, null);
        add(48, "midnight", LATER, null);
        add(300, "noon", LATER, null);
        assertThat(TaskPicker.pick(tasks, 216, NOW, task -> true))
                .hasSize(216)
                .filteredOn(task -> task.crowd().equals("midnight"))
                .hasSize(16);
    }

    @Test
    void tasksThatAreAboutToRunComeLast() {
        add(5, "now", NOW, null);
        add(3, "noon", LATER, null);
        assertThat(TaskPicker.pick(tasks, 4, NOW, task -> true))
                .extracting(MovableTask::crowd)
                .containsExactly("noon", "noon", "noon", "now");
    }

    @Test
    void everyPhasePicksTheHeadAndThenItemsOfItsOwn() {
        List<Integer> items = IntStream.range(0, 6).boxed().toList();
        assertThat(EvenSample.first(items, 2, 0)).containsExactly(0, 3, 1, 2, 4, 5);
        assertThat(EvenSample.first(items, 2, 0.4)).startsWith(0, 4);
        assertThat(EvenSample.first(items, 9, 0.9)).isEqualTo(items);
    }

    @Test
    void aCrowdThatFillsEveryThreadMovesOnlyUntilItIsSharedByThreads() {
        add(48, "midnight", LATER, 2000);
        assertThat(pick(24, node(10, new Crowd(48, 96_000, 0)), node(2, Crowd.NONE)))
                .hasSize(8);
    }

    @Test
    void balanceTakesSomethingElseInItsPlace() {
        add(40, "midnight", LATER, 2000);
        add(6, "noon", LATER, 2000);
        assertThat(pick(16, node(10, new Crowd(40, 80_000, 0)), node(2, new Crowd(8, 16_000, 0))))
                .extracting(MovableTask::crowd)
                .containsOnly("noon");
    }

    @Test
    void runsThatFindAThreadOrAreQuickGoByCapacityAlone() {
        add(10, "midnight", LATER, 60_000);
        Crowd withLightOnes = new Crowd(1010, 601_000, 0);
        assertThat(pick(8, node(32, withLightOnes), node(9, new Crowd(1000, 1000, 0))))
                .hasSize(8);
        tasks.clear();
        add(200, "midnight", LATER, 2);
        assertThat(pick(150, node(32, new Crowd(200, 400, 0)), node(2, Crowd.NONE)))
                .hasSize(150);
    }

    @Test
    void slowRunsDoNotTakeTheLastThreadFromTheQuickOnesOfTheirCrowd() {
        add(8, "midnight", LATER, 4000);
        Crowd slow = new Crowd(8, 32_000, 0);
        assertThat(pick(1, node(12, slow), node(4, new Crowd(15, 12_030, 0)))).isEmpty();
        assertThat(pick(1, node(12, slow), node(4, new Crowd(3, 12_000, 0)))).hasSize(1);
    }

    @Test
    void aRunOfNoLengthDoesNotGoBehindSlowOnes() {
        add(30, "midnight", LATER, 0);
        CrowdShares.Node from = node(8, new Crowd(35, 5000, 0));
        assertThat(pick(4, from, node(2, new Crowd(2, 2000, 0)))).isEmpty();
        assertThat(pick(4, from, node(2, new Crowd(9000, 9000, 0)))).hasSize(4);
    }

    @Test
    void aFirstRunThatHasNotEndedIsNotTakenToBeAsQuickAsThoseThatHave() {
        add(2, "midnight", LATER, 2000);
        assertThat(pick(1, node(4, new Crowd(20, 4040, 0)), node(4, new Crowd(6, 12, 4))))
                .isEmpty();
    }

    @Test
    void firstRunsThatAreGoingCountAsLikeThoseThatHaveEnded() {
        add(4, "midnight", LATER, 2000);
        add(12, "midnight", NOW, null);
        assertThat(pick(2, node(4, new Crowd(4, 8000, 12)), node(4, new Crowd(0, 0, 16))))
                .isEmpty();
    }

    @Test
    void aCrowdThatWouldTakeAboutAsLongOnEitherNodeStaysHoweverItsRunsVary() {
        for (long millis : new long[] {12_800, 13_000, 13_200}) {
            Map<String, Crowd> held = Map.of("from", new Crowd(13, millis, 0), "to", new Crowd(12, 12_000, 0));
            CrowdShares shares =
                    new CrowdShares(node -> new CrowdShares.Node(8, Map.of("c", held.get(node))), Instant.EPOCH);
            assertThat(shares.allows(new MovableTask(1, 1, "c", null, 1000), "from", "to"))
                    .isFalse();
        }
    }
}
