package dev.baton.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.CommandRow;
import dev.baton.model.Outcome;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.Review;
import dev.baton.model.RunRow;
import dev.baton.model.TaskState;
import dev.baton.protocol.FlowNotes;
import dev.baton.sim.memory.Draft;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One task whose runs are suspended, on a real node, in virtual time. */
class SuspendedRunsTest {
    @Test
    void aRunThatItsHolderWakesDoesNotWaitForAPoll() {
        CalmCluster cluster = new CalmCluster("a");
        Instant until = cluster.time.instant().plus(1, ChronoUnit.HOURS).truncatedTo(ChronoUnit.SECONDS);
        cluster.notes = run -> new FlowNotes(
                null,
                true,
                new FlowNotes.Suspension(until.plusSeconds(cluster.ended.size()), "go " + cluster.ended.size()));
        cluster.insert(1, "@after 1h");
        for (int signals = 0; signals < 5; signals++) {
            int runs = signals + 1;
            cluster.await(() -> cluster.ended.size() == runs);
            cluster.pass(3 + 0.2 * signals);
            var signal = new QualifiedName("#1/" + cluster.ended.get(0).scheduledAt(), "go " + signals);
            cluster.commit(user -> user.signal(signal, ResultRow.Ending.SUCCEEDED, null));
            cluster.await(() -> cluster.ended.size() > runs);
            RunRow woken = cluster.ended.get(runs);
            assertThat(woken.startedAt()).isBefore(woken.dueAt().plusMillis(100));
        }
    }

    /** A run may commit on its own connection. If it did so first, the wait would never be written. */
    @Test
    void aRequestedRunStartsOnlyOnceTheWaitOfTheRunBeforeItIsStored() {
        CalmCluster cluster = new CalmCluster("a");
        Instant until = cluster.time.instant().plus(1, ChronoUnit.HOURS);
        cluster.notes = run -> new FlowNotes(null, true, new FlowNotes.Suspension(until, "go"));
        List<Integer> waitsAtEachStart = new ArrayList<>();
        cluster.runMillis = task -> {
            waitsAtEachStart.add(cluster.db.waits().size());
            return 5000;
        };
        cluster.insert(1, "@after 1h");
        cluster.pass(1);

        cluster.commit(user -> user.command("run", null, null, null, 1L, null));
        cluster.await(() -> waitsAtEachStart.size() == 2);
        assertThat(waitsAtEachStart).containsExactly(0, 1);
    }

    /** Its run works and sleeps in turn, for ever. So a cancel finds it at work, about to sleep, asleep or about to wake. */
    @ParameterizedTest
    @CsvSource({
        "@after 1h, 1, 10",
        "@after 1h, 1, 700",
        "@after 1h, 400, 300",
        "@after 1h, 150, 2500",
        ", 1, 10",
        ", 1, 700",
        ", 400, 300",
        ", 150, 2500"
    })
    void aCancelEndsItWheneverItComes(String schedule, long workMillis, long sleepMillis) {
        for (int step = 0; step < 8; step++) {
            CalmCluster cluster = new CalmCluster("a");
            cluster.runMillis = task -> workMillis;
            cluster.notes = run -> new FlowNotes(
                    null,
                    true,
                    new FlowNotes.Suspension(
                            cluster.time.instant().plusMillis(sleepMillis).truncatedTo(ChronoUnit.MICROS), null));
            Draft draft = new Draft(null, "job", schedule);
            draft.runAt = cluster.time.instant();
            cluster.commit(user -> user.insert(draft));
            cluster.await(() -> !cluster.ended.isEmpty());
            cluster.pass(0.33 * step);

            cluster.commit(user -> user.command("cancel", null, null, null, 1L, null));
            cluster.await(() -> cluster.progress().finishedAt() != null);
            assertThat(cluster.progress().status())
                    .as("step %s: %s", step, cluster.progress())
                    .isEqualTo(CommandRow.Status.DONE);
            cluster.pass(2);
            int runs = cluster.ended.size();
            cluster.pass(4);

            TaskState row = cluster.db.tasks().get(0).state();
            assertThat(cluster.ended)
                    .as("step %s", step)
                    .hasSize(runs)
                    .noneMatch(run -> run.outcome() == Outcome.SUCCEEDED);
            assertThat(row.review().state()).isEqualTo(schedule == null ? Review.State.FAILED : Review.State.ACTIVE);
            assertThat(row.progress().retryOf()).isNull();
            assertThat(row.activity().cancelRequest()).isNull();
        }
    }

    /** The holder of the extra run has the task's next run as it was before the waking. */
    @Test
    void aRunStaysWokenAfterTheLateResultOfARequestedRunBesideIt() {
        CalmCluster cluster = new CalmCluster("a", "b");
        Instant until = cluster.time.instant().plus(1, ChronoUnit.HOURS).truncatedTo(ChronoUnit.SECONDS);
        cluster.notes = run -> cluster.ended.isEmpty()
                ? new FlowNotes(null, true, new FlowNotes.Suspension(until, "go"))
                : FlowNotes.NONE;
        cluster.insert(1, "@after 2h");
        cluster.await(() -> cluster.ended.size() == 1);
        Instant instant = cluster.ended.get(0).scheduledAt();
        String holder = cluster.ended.get(0).node();
        cluster.pass(2);

        cluster.beforeRun = task -> {
            cluster.beforeRun = later -> {};
            cluster.stallWork(holder, 10);
            cluster.commit(
                    user -> user.signal(new QualifiedName("#1/" + instant, "go"), ResultRow.Ending.SUCCEEDED, null));
        };
        cluster.commit(user -> user.command("run", null, null, null, 1L, null));

        cluster.await(() -> cluster.ended.size() == 3);
        assertThat(cluster.ended.get(2).scheduledAt()).isEqualTo(instant);
        assertThat(cluster.ended.get(2).outcome()).isEqualTo(Outcome.SUCCEEDED);
        cluster.await(() -> cluster.db.waits().isEmpty());
    }
}
