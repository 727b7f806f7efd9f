package dev.baton.node.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.baton.Handler;
import dev.baton.model.Definition;
import dev.baton.model.Losses;
import dev.baton.model.NodeRow;
import dev.baton.model.Outcome;
import dev.baton.model.OutputPiece;
import dev.baton.model.QualifiedName;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.model.Transcript;
import dev.baton.node.base.DbClock;
import dev.baton.node.base.Fence;
import dev.baton.node.base.FencedException;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClaimedJob;
import dev.baton.protocol.Failure;
import dev.baton.protocol.FlowNotes;
import dev.baton.protocol.Grace;
import dev.baton.protocol.RunResult;
import dev.baton.protocol.StartedRun;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.Store;
import dev.baton.store.TaskTable;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One run on this node, from its dispatch until its result is queued. A {@link HandlerRunner} drives it. */
public final class Execution {
    private static final String UNRENEWED = "its node could not renew its lease";

    /** Where the database shows that the run has started. */
    enum Recorded {
        /** Or, for a young run that {@linkplain StartedRun#rowRecordsItFirst needs no more}, in the row alone. */
        NOWHERE,
        /** Its task's row is gone, or somebody has it locked. */
        IN_HISTORY,
        /** A peer that takes the row will see the run, and wait out its grace. */
        IN_TASK_ROW
    }

    private record Stop(Outcome outcome, String why, long interruptAt, long deadline) {}

    final long startedNanos;
    final long rank;
    private final Dispatcher dispatcher;
    private final DbClock clock;
    private final Fence fence;
    private final StartedRun started;
    private final Handler handler;
    private final @Nullable ClaimedJob claim;

    @GuardedBy("dispatcher")
    private final Slot slot;

    @GuardedBy("dispatcher")
    private Recorded recorded = Recorded.NOWHERE;

    @GuardedBy("dispatcher")
    private int blockedTries;

    @GuardedBy("dispatcher")
    private HandlerRunner.@Nullable Control control;

    @GuardedBy("dispatcher")
    private @Nullable Stop stop;

    @GuardedBy("dispatcher")
    private boolean interrupted;

    @GuardedBy("dispatcher")
    private boolean began;

    /** Whether it came too late for its start time, or found its queue paused or its row locked. It then counts as never started. */
    @GuardedBy("dispatcher")
    private boolean withdrawn;

    @GuardedBy("dispatcher")
    private boolean wroteSuccess;

    /** Where its thread is counted once its incarnation has ended. */
    @GuardedBy("dispatcher")
    private @Nullable LeftoverThreads leftovers;

    @GuardedBy("dispatcher")
    private long launchedAt;

    @GuardedBy("dispatcher")
    private FlowNotes flow = FlowNotes.NONE;

    Execution(Dispatcher dispatcher, Slot slot, StartedRun started, Handler handler, @Nullable ClaimedJob claim) {
        this.dispatcher = dispatcher;
        this.clock = dispatcher.clock;
        this.fence = dispatcher.fence;
        this.slot = slot;
        this.started = started;
        this.handler = handler;
        this.claim = claim;
        this.startedNanos = clock.nanos();
        this.rank = slot.rank();
    }

    public StartedRun started() {
        return started;
    }

    /** The run as the history shows it while it goes on. */
    public RunRow run() {
        return started.row();
    }

    public Definition definition() {
        return started.task().spec().definition();
    }

    public boolean service() {
        return started.task().spec().service();
    }

    /** Its node, as that joined. */
    public NodeRow node() {
        return fence.joined();
    }

    public Timings timings() {
        return fence.timings();
    }

    /** The grace that it has by now. */
    public Duration grace() {
        return Grace.of(run().graceSeconds(), run().startedAt(), fence.lastBeat());
    }

    /** How long ago it was launched. Until then, how long it has waited for that. */
    Duration age() {
        synchronized (dispatcher) {
            return Duration.ofNanos(clock.nanos() - (control == null ? startedNanos : launchedAt));
        }
    }

    /** Its task's, as it started. */
    Losses losses() {
        return started.task().progress().losses();
    }

    public Handler handler() {
        return handler;
    }

    void launch(HandlerRunner runner) {
        synchronized (dispatcher) {
            launchedAt = clock.nanos();
            control = runner.start(this);
        }
    }

    /** Its incarnation has ended. If it has a thread, that is not free for the next until the run ends. */
    void leaveThreadTo(LeftoverThreads others) {
        synchronized (dispatcher) {
            if (leftovers == null && control != null && !service()) {
                leftovers = others;
                others.add();
            }
        }
    }

    /** Whether it has been launched so lately that it may well end soon. */
    boolean isYoung() {
        return launched() && age().compareTo(Timings.YOUNG_RUN) < 0;
    }

    /** False while it waits for its start to be recorded, or for a thread that could not be made. */
    boolean launched() {
        synchronized (dispatcher) {
            return control != null;
        }
    }

    /** Null until it is launched. */
    @Nullable
    RunOutput output() {
        synchronized (dispatcher) {
            return control instanceof RunOutput.Owner run ? run.liveOutput() : null;
        }
    }

    Recorded recorded() {
        synchronized (dispatcher) {
            return recorded;
        }
    }

    /** Whether the next group commit must write its start. */
    boolean awaitsRecord() {
        synchronized (dispatcher) {
            return control == null || recorded == Recorded.NOWHERE || (recorded == Recorded.IN_HISTORY && !slot.gone());
        }
    }

    /** How many group commits have found its row locked when they came to write its start. */
    int blockedTries() {
        synchronized (dispatcher) {
            return blockedTries;
        }
    }

    /** The size of its task's row, as {@link TaskRow#bytes} counts it. */
    long rowBytes() {
        synchronized (dispatcher) {
            return slot.spec.definition().payloadBytes() + slot.checkpointBytes;
        }
    }

    /** A group commit has written its start, as far as it could if somebody had its row locked. */
    void startWritten(boolean blocked) {
        synchronized (dispatcher) {
            if (blocked) {
                blockedTries++;
                recorded = control == null ? Recorded.NOWHERE : Recorded.IN_HISTORY;
                if (control == null && age().compareTo(Timings.GROUP_COMMIT) >= 0) {
                    // It cannot begin while the lock lasts, so others get its thread, its permits and its turn as a
                    // suspect.
                    dispatcher.probations.endTurn(this);
                    withdrawn = true;
                    end(false, null);
                }
                return;
            }
            if (control != null || !started.rowRecordsItFirst()) {
                recorded = slot.gone() ? Recorded.IN_HISTORY : Recorded.IN_TASK_ROW;
            } else {
                dispatcher.results.expect(false);
            }
            if (control == null) {
                dispatcher.launch(this);
            }
        }
    }

    /** The last check before the handler is called, as the JVM may have been frozen since. If false, just end it. */
    public boolean begin() {
        synchronized (dispatcher) {
            stopIfOverdue();
            // A grace lets a run go on, but not begin.
            if (!fence.open() || rowLeaseLeft() <= Timings.FENCE_MARGIN.toNanos()) {
                stop(Outcome.STOPPED, UNRENEWED, Duration.ZERO);
            }
            withdrawn = stop == null && !dispatcher.queue.mayBegin(this, clock.now(), clock.nanos());
            began = stop == null && !withdrawn;
            if (dispatcher.queue.checks.remove(this)) {
                dispatcher.dispatch();
            }
            return began;
        }
    }

    public Duration timeLeft() {
        synchronized (dispatcher) {
            long left = leaseLeft();
            return Duration.ofNanos(Math.max(0, stop == null ? left : Math.min(left, stop.deadline() - clock.nanos())));
        }
    }

    /** Until the node's lease or the row's ends, and then the grace if peers can know of this run. */
    @GuardedBy("dispatcher")
    private long leaseLeft() {
        long left = Math.min(fence.leftNanos(), rowLeaseLeft());
        return recorded == Recorded.IN_TASK_ROW ? left + grace().toNanos() : left;
    }

    @GuardedBy("dispatcher")
    private long rowLeaseLeft() {
        Instant ends = requireNonNullElse(slot.row.lease().expiresAt(), Instant.EPOCH);
        return TimeUnit.MILLISECONDS.toNanos(ends.toEpochMilli() - clock.now().toEpochMilli());
    }

    /** Stops it if its lease or its timeout is up. Returns the nanoseconds until it must be asked again. */
    long stopIfOverdue() {
        synchronized (dispatcher) {
            long now = clock.nanos();
            long next = leaseLeft() - Timings.FENCE_MARGIN.toNanos();
            if (next <= 0) {
                stop(Outcome.STOPPED, UNRENEWED, Duration.ofNanos(Math.max(0, leaseLeft())));
            }
            Integer timeout = definition().timeoutSeconds();
            // The wait for its start to be recorded is not part of the run.
            if (timeout != null && control != null) {
                long left = launchedAt + TimeUnit.SECONDS.toNanos(timeout) - now;
                if (left <= 0) {
                    stop(Outcome.TIMED_OUT, "it ran past its timeout of " + timeout + " s", Timings.STOP_DEADLINE);
                }
                next = Math.min(next, left);
            }
            if (stop == null) {
                return next;
            }
            interruptIfDue(stop);
            return interrupted ? Long.MAX_VALUE : Math.max(1, stop.interruptAt() - now);
        }
    }

    /** The first cause stands, and a later one can only bring the deadline nearer. A service is interrupted halfway to it. */
    void stop(Outcome outcome, String why, Duration within) {
        synchronized (dispatcher) {
            long now = clock.nanos();
            long deadline = now + within.toNanos();
            long interruptAt = service() ? now + within.toNanos() / 2 : now;
            if (stop == null) {
                stop = new Stop(outcome, why, interruptAt, deadline);
                if (control != null) {
                    control.signal();
                }
            } else if (deadline - stop.deadline() < 0) {
                long sooner = interruptAt - stop.interruptAt() < 0 ? interruptAt : stop.interruptAt();
                stop = new Stop(stop.outcome(), stop.why(), sooner, deadline);
            }
            interruptIfDue(stop);
        }
    }

    @GuardedBy("dispatcher")
    private void interruptIfDue(Stop order) {
        if (!interrupted && control != null && clock.nanos() - order.interruptAt() >= 0) {
            interrupted = true;
            control.interrupt();
        }
    }

    /** Call it before the run's end is reported. With a suspension, what is reported as a success ends as {@code suspended}. */
    public void note(FlowNotes notes) {
        synchronized (dispatcher) {
            flow = notes;
        }
    }

    /** Reports the end of a run that has no transaction, or whose transaction was rolled back. */
    public void end(boolean succeeded, @Nullable String output) {
        synchronized (dispatcher) {
            finish(conclude(succeeded ? Outcome.SUCCEEDED : Outcome.FAILED, Failure.UNKNOWN, output));
        }
    }

    /** As {@link #end}, for a handler that has thrown. */
    public void fail(Failure failure, @Nullable String output) {
        synchronized (dispatcher) {
            finish(conclude(Outcome.FAILED, failure, output));
        }
    }

    /** By the database's clock. */
    public Instant now() {
        return clock.now();
    }

    /** Whether other runs are waiting for a thread on its node. */
    public boolean othersWait() {
        return dispatcher.waitingCount() > 0;
    }

    /** How often this node has stopped the run before. */
    public int stopsBefore() {
        synchronized (dispatcher) {
            return dispatcher.stops.before(started);
        }
    }

    /** How many heartbeats its node has had; empty if one has failed or been overdue during this run. */
    public OptionalLong unbrokenHeartbeats() {
        return fence.beatsIfUnbrokenSince(startedNanos);
    }

    /** Reports that the handler's check has refused the payload. If it was asked to stop, that may be the only reason. */
    public void refuse(String why) {
        synchronized (dispatcher) {
            if (stop != null) {
                end(false, why);
                return;
            }
            slot.outdate();
            finish(started.refused(why, clock.now()));
        }
    }

    /** Reports that trouble with the database cut the run off. It uses no attempt. */
    public void cutOff(@Nullable String output) {
        synchronized (dispatcher) {
            finish(conclude(Outcome.STOPPED, Failure.UNKNOWN, output).with(RunResult.Storage.IN_DOUBT));
        }
    }

    /**
     * Commits the run's success in the transaction that the handler has worked in, or else rolls that back, and reports
     * the end. Closes the store.
     *
     * @param databaseIsSound asked only after a failure that may or may not be an outage, as the answer takes a while
     */
    public void commit(Store store, @Nullable String output, BooleanSupplier databaseIsSound) {
        RunResult result;
        try (store) {
            result = storeUnlessStopped(store, output);
        } catch (RuntimeException e) {
            didNotCommit(e, output, databaseIsSound);
            return;
        }
        committed(result);
    }

    /**
     * Writes the run's success in a transaction that a framework is about to commit, or throws. Then call
     * {@link #committed} or {@link #didNotCommit}.
     */
    public RunResult writeSuccess(Store store, @Nullable String output) {
        RunResult result = storeUnlessStopped(store, output);
        if (result.storage() != RunResult.Storage.COMMITTED) {
            throw new FencedException("the run was asked to stop");
        }
        synchronized (dispatcher) {
            wroteSuccess = true;
        }
        return result;
    }

    /** If so, its row may be gone while the framework's listeners are still at work. */
    boolean wroteSuccess() {
        synchronized (dispatcher) {
            return wroteSuccess;
        }
    }

    private RunResult storeUnlessStopped(Store store, @Nullable String output) {
        WriteBatch batch = new WriteBatch(store);
        RunResult result;
        synchronized (dispatcher) {
            result = conclude(Outcome.SUCCEEDED, Failure.UNKNOWN, output);
            // This commit moves the row past earlier runs too. If the node then died, their history would be lost.
            slot.unstored.stream()
                    .filter(earlier -> earlier.storage() == RunResult.Storage.PENDING)
                    .forEach(earlier -> batch.history.addAll(earlier.history()));
        }
        Outcome outcome = result.run().outcome();
        return outcome == Outcome.SUCCEEDED || outcome == Outcome.SUSPENDED ? store(store, batch, result) : result;
    }

    /** Reports the end of a run whose transaction has ended. */
    public void committed(RunResult result) {
        synchronized (dispatcher) {
            finish(result);
        }
    }

    /** Reports the end of a run whose result could not be written, or whose commit has failed or is in doubt. */
    public void didNotCommit(Throwable failure, @Nullable String output, BooleanSupplier databaseIsSound) {
        String why = "its transaction did not commit: "
                + DatabaseErrors.explained(failure).getMessage();
        boolean cutOff = CutOffs.atCommit(failure)
                && !(CutOffs.mayBeOwnDoing(failure, false, stopsBefore()) && databaseIsSound.getAsBoolean());
        synchronized (dispatcher) {
            finish(conclude(cutOff ? Outcome.STOPPED : Outcome.FAILED, Failure.because(why), join(output, why))
                    .with(RunResult.Storage.IN_DOUBT));
        }
    }

    @GuardedBy("dispatcher")
    private void finish(RunResult ended) {
        RunResult result = ended;
        if (withdrawn && stop == null) {
            slot.outdate();
            result = started.withdrawn(clock.now());
        }
        // A service that is asked to stop is being moved or edited, and should be up again at once however often.
        boolean repeats = began
                && result.run().outcome() == Outcome.STOPPED
                && result.next().again()
                && !(service() && stop != null);
        dispatcher.finish(
                slot, this, repeats ? dispatcher.stops.count(started, result, dispatcher.random.nextDouble()) : result);
        if (leftovers != null) {
            leftovers.release();
        }
    }

    private RunResult store(Store store, WriteBatch batch, RunResult result) {
        store.timeOut(fence.timings().reply(), fence.timings().silence());
        return store.transaction(() -> {
            QualifiedName name = QualifiedName.ofTask(definition());
            if (name != null && result.oneOff()) {
                // Deleting the row takes its name too, and a producer locks the name first.
                store.tasks().awaitName(name, run().shard());
            }
            TaskState held = result.basis().state();
            if (result.deletes(held) && store.tasks().deleteIfUnchanged(held, claim == null ? null : claim.stamp())) {
                batch.end(held, result);
            } else {
                applyToRow(store, batch, result);
            }
            if (recorded() != Recorded.NOWHERE && batch.history.remove(result.run())) {
                store.runs().finish(result.run());
            }
            batch.flush();
            return result.with(RunResult.Storage.COMMITTED);
        });
    }

    /** Locks the task's row, and adds what the result makes of it to the batch. Throws if the node no longer holds it. */
    private void applyToRow(Store store, WriteBatch batch, RunResult result) {
        long id = run().taskId();
        TaskState stored = store.tasks().awaitLock(id);
        TaskState row = stored != null && stored.untouched() && claim != null
                ? claim.at(
                        requireNonNull(store.tasks().lockUntouched(List.of(id)).get(id)))
                : stored;
        if (stored == null || row == null || !result.isNewTo(row)) {
            throw new FencedException("this node no longer holds the task");
        }
        batch.change(stored, batch.end(JobEdits.review(store, batch, result, row), result));
    }

    /** Locks the task's row for the rest of the transaction, and throws unless this node still holds it for this run. */
    public void lockIfHeld(TaskTable tasks) {
        TaskState row = tasks.awaitLock(run().taskId());
        if (row == null || !holds(row)) {
            throw new FencedException("this node no longer holds the task");
        }
    }

    /** Whether this node holds the row for this run. */
    public boolean holds(TaskState row) {
        return row.heldBy(run().incarnation(), run().epoch()) || (claim != null && row.untouched());
    }

    /** Ends the work of a transaction that has no result to store, such as a step's, with {@link #lockIfHeld}. */
    public void fence(Store store) {
        store.timeOut(fence.timings().reply(), fence.timings().silence());
        store.transaction(() -> {
            lockIfHeld(store.tasks());
            return true;
        });
    }

    public void saveCheckpoint(TaskTable tasks, String checkpoint) {
        long bytes = checkpoint.getBytes(StandardCharsets.UTF_8).length;
        synchronized (dispatcher) {
            // If the write breaks off, the row may have either.
            slot.checkpointBytes = Math.max(slot.checkpointBytes, bytes);
        }
        if (!tasks.saveCheckpoint(run().taskId(), run().incarnation(), run().epoch(), claim != null, checkpoint)) {
            throw new FencedException("the checkpoint was not saved: this node no longer holds the task");
        }
        synchronized (dispatcher) {
            slot.checkpointBytes = bytes;
        }
    }

    /** If the run was asked to stop, that is its outcome, whatever the handler reports. */
    @GuardedBy("dispatcher")
    private RunResult conclude(Outcome reported, Failure failure, @Nullable String output) {
        if (stop == null && leaseLeft() <= 0) {
            stopIfOverdue();
        }
        Outcome outcome = reported == Outcome.SUCCEEDED && flow.suspension() != null ? Outcome.SUSPENDED : reported;
        RunRow ended = stop == null
                ? run().finished(clock.now(), outcome, output)
                : run().finished(clock.now(), stop.outcome(), join(output, "stopped because " + stop.why()));
        return started.with(dispatcher.config.retriesOf(run().handler()))
                .end(ended, failure, flow, began, dispatcher.overloaded, dispatcher.random.nextDouble(), clock::now);
    }

    private static String join(@Nullable String output, String note) {
        List<OutputPiece> printed = output == null ? List.of() : Transcript.piecesOf(output, false);
        return new Transcript(0, printed).withLine(note).capped();
    }
}
