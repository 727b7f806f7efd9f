package dev.baton.protocol;

import static dev.baton.protocol.Examples.NOON;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.flow.RunFlow;
import dev.baton.model.Activity;
import dev.baton.model.Backfill;
import dev.baton.model.Definition;
import dev.baton.model.Lease;
import dev.baton.model.NodeRow;
import dev.baton.model.Outcome;
import dev.baton.model.Progress;
import dev.baton.model.Reason;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.WaitRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requested runs and backfills of an hourly task whose next instant is at one o'clock. */
class ExtraRunsTest {
    private static final Instant ONE = NOON.plus(ofHours(1));
    private static final Instant NINE = NOON.minus(ofHours(3));
    private static final Instant TEN = NOON.minus(ofHours(2));
    private static final NodeRow PEER =
            new NodeRow("b", 2, 8, NodeRow.State.LIVE, false, null, null, 0, 0, 0, null, null, 0, null);

    private TaskSpec spec;
    private TaskState row;
    private Instant now = NOON;

    private void task(String delivery) {
        Reviews.Reviewed task = Examples.reviewed("0 * * * *", null, delivery);
        TaskSpec plain = task.spec();
        spec = delivery == null ? plain.with(new RetryDefaults(2, null)) : plain;
        row = task.state()
                .with(new Lease("a", 7, 0.0, NOON.plus(ofHours(9)), 1, 1))
                .with(task.state().progress().at(ONE));
    }

    private void change(UnaryOperator<Activity> change) {
        row = row.with(change.apply(row.activity()));
    }

    private void backfill(String delivery) {
        task(delivery);
        change(activity -> activity.withBackfill(Backfill.begin(5, NINE, TEN, false, NOON)));
    }

    private Backfill backfill() {
        return row.activity().backfill();
    }

    private DueTask.Action decide() {
        Instant due = NextRun.of(row).at();
        now = due.isAfter(now) ? due : now.plusMillis(1);
        return new DueTask(row, spec, row.progress(), "a").decide(now, Instant.EPOCH, null, () -> now);
    }

    private StartedRun start() {
        StartedRun run = (StartedRun) decide();
        row = run.recordIn(row);
        return run;
    }

    private RunResult end(StartedRun run, Outcome outcome, Duration took) {
        now = now.plus(took);
        RunResult result = run.end(
                run.row().finished(now, outcome, null), Failure.UNKNOWN, FlowNotes.NONE, true, false, 0, () -> now);
        row = result.applyTo(row).row();
        return result;
    }

    /** Runs what comes next, and says for which instant and as which attempt. */
    private String run(Outcome outcome) {
        StartedRun run = start();
        end(run, outcome, Duration.ofSeconds(1));
        return run.row().scheduledAt().toString().substring(11, 13) + "#"
                + run.row().attempt();
    }

    private void crash() {
        crash(spec.definition());
    }

    private void crash(Definition definition) {
        Lease lease = row.lease();
        TaskState freed = Ownership.expire(row, Reason.FAILOVER, now, Duration.ZERO);
        row = RunResult.lost(new TaskRow(freed, definition), PEER, now, 0)
                .applyTo(freed)
                .row()
                .with(lease);
    }

    @Test
    void aRequestThatWaitsLetsTheScheduleGoOnUntilItIsWoken() {
        task(null);
        Instant until = NOON.plus(ofHours(5));
        change(activity -> activity.withRunRequest(NINE).withRequestAt(until));
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("13#1");
        assertThat(row.activity().woken(until.plusSeconds(1), now)).isEqualTo(row.activity());
        change(activity -> activity.woken(until, now));
        assertThat(run(Outcome.FAILED)).isEqualTo("09#1");
        assertThat(row.activity()).isEqualTo(Activity.NONE);
        assertThat(row.progress().nextRunAt()).isEqualTo(ONE.plus(ofHours(1)));
    }

    /** Returns what is written for flows. */
    private FlowEffects suspend(StartedRun run) {
        FlowNotes notes = new FlowNotes(null, true, new FlowNotes.Suspension(NOON.plus(ofHours(5)), "*"));
        RunResult.Effects effects = run.end(
                        run.row().finished(now, Outcome.SUSPENDED, null),
                        Failure.UNKNOWN,
                        notes,
                        true,
                        false,
                        0,
                        () -> now)
                .applyTo(row);
        row = effects.row();
        return effects.flow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"request", "backfill", "withdrawn", "paused"})
    void theSchedulesRunStaysWokenAfterAnExtraRun(String how) {
        task(null);
        Instant until = suspend(start()).await().await().until();
        change(activity -> how.equals("backfill")
                ? activity.withBackfill(Backfill.begin(5, NINE, TEN, false, now))
                : activity.withRunRequest(NINE));
        StartedRun extra = (StartedRun) decide();
        Instant woken = now;
        row = Wakes.wake(how.equals("paused") ? row.parked() : row, until, woken);

        if (how.equals("withdrawn")) {
            row = extra.withdrawn(now).applyTo(row).row();
        } else {
            end(extra, Outcome.SUCCEEDED, Duration.ofSeconds(1));
        }
        assertThat(row.isParked()).isEqualTo(how.equals("paused"));
        assertThat(row.resumes()).isTrue();
        assertThat(row.unparked().progress().nextRunAt()).isEqualTo(woken);
        assertThat(row.progress().retryOf()).isEqualTo(ONE);
    }

    @Test
    void anExtraRunThatIsStoredBeforeTheWokenRunsFailureKeepsItsBackOff() {
        task(null);
        Instant until = suspend(start()).await().await().until();
        row = Wakes.wake(row, until, now);
        StartedRun resumed = start();
        TaskState withoutFailure = row;
        Progress backingOff =
                end(resumed, Outcome.FAILED, Duration.ofSeconds(1)).next().progress();

        row = withoutFailure;
        change(activity -> activity.withRunRequest(NINE));
        var extra = new DueTask(row, spec, backingOff, "a").decide(now, Instant.EPOCH, null, () -> now);
        end((StartedRun) extra, Outcome.SUCCEEDED, Duration.ofMillis(1));
        assertThat(row.progress().nextRunAt()).isEqualTo(backingOff.nextRunAt());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSchedulesRunIsStillKnownAsSuspendedAfterAnExtraRunIsLost(boolean ofBackfillWhileInvalid) {
        task(null);
        Instant until = suspend(start()).await().await().until();
        change(activity -> ofBackfillWhileInvalid
                ? activity.withBackfill(Backfill.begin(5, NINE, TEN, false, now))
                : activity.withRunRequest(NINE));
        start();
        row = Wakes.wake(row, until, now);
        crash(
                ofBackfillWhileInvalid
                        ? Examples.inserted("no schedule", null, null).definition()
                        : spec.definition());
        assertThat(row.resumes()).isTrue();
    }

    private Cancellation cancel(WaitRow... waits) {
        var cancellation = new Cancellation(new TaskRow(row, spec.definition()), Set.of(5L), List.of(waits), now);
        row = cancellation.after().state();
        return cancellation;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRunThatSuspendsBeforeItHearsOfACancelHasItsFlowCancelled(boolean ofBackfill) {
        backfill(null);
        if (!ofBackfill) {
            change(activity -> activity.withBackfill(null).withRunRequest(NINE));
        }
        StartedRun run = start();
        assertThat(cancel().results).isEmpty();
        FlowEffects effects = suspend(run);
        assertThat(effects.await()).isNull();
        assertThat(effects.cancelOrder().key().flow()).endsWith("/" + NINE);
        assertThat(NextRun.of(row)).isEqualTo(new NextRun(NextRun.Kind.SCHEDULED, ONE));
    }

    @Test
    void aCancelLeavesTheFlowOfAnInstantThatTheBackfillHasNotBegun() {
        backfill(null);
        run(Outcome.SUCCEEDED);
        assertThat(cancel().results).isEmpty();
        assertThat(backfill().over()).isTrue();
    }

    @Test
    void aCancelEndsTheBackfillFirstAndTheTasksOwnSuspendedRunOnlyAfterThat() {
        backfill(null);
        assertThat(suspend(start()).cancelOrder()).isNull();
        WaitRow ownWait = suspend(start()).await();
        assertThat(cancel(ownWait).history).extracting(RunRow::scheduledAt).containsExactly(NINE);
        assertThat(row.progress().retryOf()).isEqualTo(ONE);

        change(activity -> activity.withBackfill(null));
        Cancellation second = cancel(ownWait);
        String flow = ownWait.await().flow();
        assertThat(second.results)
                .containsExactly(RunFlow.cancelOrder(flow, row.id()), RunFlow.failedRun(flow, row.id()));
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("14#1");
    }

    @Test
    void aCancelEndsARunThatSleepsButNotOneThatBacksOff() {
        task(null);
        run(Outcome.FAILED);
        assertThat(cancel().clauses).isEmpty();
        suspend(start());
        assertThat(cancel().history).extracting(RunRow::attempt).containsExactly(2);
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("14#1");
    }

    @Test
    void aBackfillHasItsOwnAttemptsAndNotesWhatFailed() {
        backfill(null);
        assertThat(run(Outcome.FAILED)).isEqualTo("09#1");
        assertThat(backfill().due()).isAfter(now);
        assertThat(run(Outcome.STOPPED)).isEqualTo("09#2");
        assertThat(run(Outcome.FAILED)).isEqualTo("09#2");
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("10#1");
        assertThat(backfill().over()).isTrue();
        assertThat(backfill().tally()).isEqualTo(new Backfill.Tally(2, 1, List.of(NINE)));
        assertThat(Backfill.parse(backfill().text())).isEqualTo(backfill());
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("13#1");
    }

    @Test
    void whatCameDueDuringAnInstantGoesBeforeTheNext() {
        backfill(null);
        StartedRun slow = start();
        change(activity -> activity.withRunRequest(NOON));
        end(slow, Outcome.SUCCEEDED, ofHours(1).plusSeconds(5));
        assertThat(List.of(run(Outcome.SUCCEEDED), run(Outcome.SUCCEEDED), run(Outcome.SUCCEEDED)))
                .containsExactly("12#1", "13#1", "10#1");
    }

    @Test
    void aLostInstantIsRepeatedWithNoAttemptUsedAndLeavesARequestForItAlone() {
        backfill(null);
        assertThat(start().mustRecordFirst()).isTrue();
        change(activity -> activity.withRunRequest(NINE));
        crash();
        assertThat(List.of(run(Outcome.SUCCEEDED), run(Outcome.SUCCEEDED), run(Outcome.SUCCEEDED)))
                .containsExactly("09#1", "09#1", "10#1");
    }

    @Test
    void aLostInstantThatRunsAtMostOnceHasFailed() {
        backfill("at_most_once");
        start();
        crash();
        assertThat(backfill().tally().firstFailed()).containsExactly(NINE);
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("10#1");
    }

    @Test
    void aBackfillThatKillsItsNodesBacksOff() {
        backfill(null);
        for (int crashes = 0; crashes < Suspects.CRASHING; crashes++) {
            start();
            crash();
        }
        assertThat(backfill().instant()).isEqualTo(NINE);
        assertThat(backfill().due()).isAfter(now);
    }

    @Test
    void aResultUndoesNoCancelAndAStartAfterOneIsStopped() {
        backfill(null);
        StartedRun run = (StartedRun) decide();
        change(activity -> activity.changeBackfill(Backfill::cancelled));
        row = run.recordIn(row);
        assertThat(row.activity().cancelRequest()).isEqualTo(run.row().startedAt());
        end(run, Outcome.SUCCEEDED, Duration.ofSeconds(1));
        assertThat(backfill().tally().finished()).isOne();
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("13#1");
    }

    @Test
    void anInstantThatTheScheduleNoLongerHasIsPassedOver() {
        task(null);
        change(activity -> activity.withBackfill(Backfill.begin(5, NINE.plusSeconds(60), TEN, false, NOON)));
        row = ((RunResult) decide()).applyTo(row).row();
        assertThat(run(Outcome.SUCCEEDED)).isEqualTo("10#1");
        assertThat(backfill().tally().finished()).isOne();
    }
}
