package dev.baton.protocol;

import static dev.baton.protocol.Examples.NOON;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each line has a letter for its name, and the expected text spells out who gets the threads. */
class StartOrderTest {
    private static final class Given {
        final String name;
        String team;
        String key = "";
        boolean recurring;
        boolean owed;
        int priority;
        int waiting = 100;
        int age;
        int threads;
        int longRuns;
        int servedAt;
        double cost = 1;
        int spare;
        int limit = Integer.MAX_VALUE;
        String handler;

        Given(String name) {
            this.name = name;
            this.team = name;
            this.handler = name;
        }

        StartOrder.Line<String> line() {
            return new StartOrder.Line<>(
                    team,
                    recurring,
                    List.of(new StartOrder.Waiting<>(name, -priority, key, NOON.minusSeconds(age), waiting)),
                    new StartOrder.Share(
                            threads, servedAt, threads == 0 ? Long.MIN_VALUE : 0, owed, threads - longRuns),
                    cost,
                    spare,
                    new StartOrder.Room(handler, limit - threads));
        }
    }

    private final Given a = new Given("a");
    private final Given b = new Given("b");

    private String deal(int free) {
        return deal(free, a, b);
    }

    private static String deal(int free, Given... lines) {
        StartOrder<String> order =
                new StartOrder<>(Stream.of(lines).map(Given::line).toList(), free);
        return Stream.generate(order::next).takeWhile(Objects::nonNull).collect(Collectors.joining());
    }

    @Test
    void priorityComesBeforeAllElse() {
        a.recurring = true;
        a.age = 60;
        b.priority = 1;
        b.threads = 10;
        b.waiting = 2;
        assertThat(deal(4)).isEqualTo("bbaa");
    }

    @Test
    void recurringTasksGoBeforeJobs() {
        a.age = 60;
        b.recurring = true;
        b.waiting = 3;
        assertThat(deal(4)).isEqualTo("bbba");
    }

    @Test
    void jobsThatWerePassedOverCompeteForOneThread() {
        a.owed = true;
        b.recurring = true;
        b.threads = 1;
        assertThat(deal(4)).isEqualTo("abbb");
    }

    private void jobsWaitBehindALongRunBesideTwoRecurringRuns() {
        a.owed = true;
        a.threads = 1;
        a.spare = 1;
        b.recurring = true;
        b.threads = 2;
    }

    @Test
    void jobsBehindALongRunCompeteForTheLastThreadOnlyIfARecurringRunWouldTakeIt() {
        jobsWaitBehindALongRunBesideTwoRecurringRuns();
        assertThat(deal(1)).isEqualTo("a");
        assertThat(deal(1, a)).isEmpty();
        b.spare = 1;
        assertThat(deal(1)).isEmpty();
    }

    @Test
    void jobsBehindALongRunLeaveTheOnlyThreadThatComesBackToRecurringRuns() {
        jobsWaitBehindALongRunBesideTwoRecurringRuns();
        b.longRuns = 2;
        assertThat(deal(1)).isEqualTo("b");
    }

    @Test
    void theLineWithFewestThreadsGoesFirstThenTheOneServedLongestAgoThenTheOldest() {
        a.threads = 2;
        assertThat(deal(6)).isEqualTo("bbabab");
        a.threads = 0;
        a.servedAt = 5;
        a.age = 60;
        assertThat(deal(4)).isEqualTo("baba");
        a.servedAt = 0;
        b.age = 61;
        assertThat(deal(1)).isEqualTo("b");
    }

    @Test
    void theHandlersOfAQueueShareItsTurnsAndGoByDueTimeWithinAKey() {
        Given other = new Given("c");
        a.team = b.team = "queue";
        a.age = 2;
        b.age = 3;
        b.waiting = 2;
        assertThat(deal(8, a, b, other)).isEqualTo("bcbcacac");

        a.key = "another";
        assertThat(deal(8, a, b, other)).isEqualTo("bcacbcac");
    }

    @Test
    void turnsShareTimeAndNotStarts() {
        a.cost = 0.25;
        assertThat(deal(2)).isEqualTo("abaaa");
    }

    @Test
    void aLineAtItsLimitHoldsUpNoOther() {
        a.priority = 1;
        a.limit = 2;
        assertThat(deal(4)).isEqualTo("aabb");
    }

    @Test
    void theLinesOfAHandlerShareItsLimit() {
        b.handler = a.handler;
        a.limit = b.limit = 3;
        assertThat(deal(8)).isEqualTo("aba");
    }

    @Test
    void spareThreadsGoOnlyToALineWithNoneOrToAHigherPriority() {
        a.spare = b.spare = 2;
        a.threads = 5;
        b.limit = 0;
        assertThat(deal(3)).isEqualTo("a");
        b.limit = 9;
        assertThat(deal(2)).isEqualTo("b");
        b.priority = -1;
        assertThat(deal(2)).isEmpty();
        a.priority = 1;
        assertThat(deal(2)).isEqualTo("aa");
    }
}
