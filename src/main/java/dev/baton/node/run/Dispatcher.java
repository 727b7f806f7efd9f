package dev.baton.node.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.baton.model.Bottleneck;
import dev.baton.model.JobSource;
import dev.baton.model.Outcome;
import dev.baton.model.ReadyJobs;
import dev.baton.model.Scope;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.node.base.Alarms;
import dev.baton.node.base.DbClock;
import dev.baton.node.base.Fence;
import dev.baton.node.base.Loop;
import dev.baton.node.base.NodeConfig;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.protocol.ClaimedJob;
import dev.baton.protocol.DueTask;
import dev.baton.protocol.NextRun;
import dev.baton.protocol.RunResult;
import dev.baton.protocol.StartedRun;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts runs when they are due, with no round trip to the database, and queues their results. Its monitor is the one
 * lock of this package: it guards all that the timer, the work loop and the handlers' threads share.
 */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    final DbClock clock;
    final Fence fence;
    final RandomGenerator random;

    /** By task id. */
    @GuardedBy("this")
    final Map<Long, Slot> slots = new LinkedHashMap<>();

    @GuardedBy("this")
    final RunQueue queue;

    @GuardedBy("this")
    final NextRuns nextRuns;

    @GuardedBy("this")
    final ResultQueue results;

    @GuardedBy("this")
    final PayloadBudget payloads;

    @GuardedBy("this")
    final SlowdownReporter slowdown;

    @GuardedBy("this")
    final Probations probations;

    @GuardedBy("this")
    final Set<Execution> running = new LinkedHashSet<>();

    @GuardedBy("this")
    final RepeatedStops stops = new RepeatedStops();

    /** Tasks that start nothing, because their rows are about to be reviewed or released. Not all have a slot. */
    @GuardedBy("this")
    final Set<Long> disarmed = new TreeSet<>();

    /** How far the last poll looked. Nothing starts later than this. */
    @GuardedBy("this")
    Instant horizon = Instant.EPOCH;

    /** Nothing starts later than this either: a horizon from when the limits were last read. */
    @GuardedBy("this")
    Instant limitsUntil = Instant.EPOCH;

    /** Whether the last poll found more due rows than it could take. */
    @GuardedBy("this")
    boolean overloaded;

    /** See {@link PollIntake#turnover}. */
    @GuardedBy("this")
    long turnover;

    /** When this node learned that the cluster is paused; null if it is not. */
    @GuardedBy("this")
    @Nullable
    Instant pausedSince;

    final NodeConfig config;
    private final String node;
    private final Alarms alarms;
    private final HandlerRunner runner;
    private final ClaimKeeper claims;
    private final LeftoverThreads leftovers;

    @GuardedBy("this")
    private final JobPlanner jobs;

    @GuardedBy("this")
    private boolean closed;

    @GuardedBy("this")
    private boolean wantsJobs;

    @GuardedBy("this")
    private long checkAt;

    @GuardedBy("this")
    private Instant wakeAt = Instant.MAX;

    public Dispatcher(
            NodeConfig config,
            String node,
            DbClock clock,
            Fence fence,
            Alarms alarms,
            HandlerRunner runner,
            RandomGenerator random,
            ClaimKeeper claims,
            LeftoverThreads leftovers) {
        this.config = config;
        this.node = node;
        this.clock = clock;
        this.fence = fence;
        this.alarms = alarms;
        this.runner = runner;
        this.random = random;
        this.claims = claims;
        this.leftovers = leftovers;
        this.nextRuns = new NextRuns(config.budget().nextRuns());
        this.queue = new RunQueue(config, nextRuns, leftovers::count, clock::workAhead);
        this.results = new ResultQueue(config.budget(), clock, alarms);
        this.payloads = new PayloadBudget(config.budget().payloadBytes());
        this.jobs = new JobPlanner(config, queue, payloads);
        this.slowdown = new SlowdownReporter(node, clock);
        this.probations = new Probations(clock);
        this.checkAt = clock.nanos();
    }

    /** The timer's step. Returns the nanoseconds until the next. */
    public synchronized long tick() {
        long nanos = clock.nanos();
        if (nanos - checkAt >= 0) {
            long next = Timings.RUN_CHECK.toNanos();
            if (fence.open()) {
                next = Math.min(next, fence.leftNanos() - Timings.FENCE_MARGIN.toNanos());
            }
            for (Execution execution : running) {
                next = Math.min(next, execution.stopIfOverdue());
            }
            checkAt = nanos + Math.max(Timings.TICK.toNanos(), next);
        }
        // The timer is awake, so the dispatch must not wake it.
        wakeAt = Instant.MIN;
        int before = running.size();
        dispatch();
        Instant timer = queue.nextTimer();
        wakeAt = requireNonNullElse(timer, Instant.MAX);
        long least = running.size() > before ? Timings.TICK.toNanos() : 0;
        long checkIn = checkAt - clock.nanos();
        return timer == null
                ? checkIn
                : Math.min(checkIn, Math.max(least, clock.now().until(timer, ChronoUnit.MICROS) * 1000));
    }

    /** Puts a slot in the queue for its next run, or takes it out if it has none to start. */
    @GuardedBy("this")
    void arm(Slot slot) {
        Instant next = heldBack(slot.id) ? null : slot.next(pausedSince != null);
        // A run that commits on its own connection would overtake such a result, whose wait would then never be
        // written.
        if (!slot.unstored.isEmpty()
                && slot.unstored.get(slot.unstored.size() - 1).bearsOnFlows()) {
            next = null;
        }
        next = next == null ? null : stops.notBefore(slot, next);
        if (next != null && next.isAfter(horizon)) {
            next = null;
        }
        if (!Objects.equals(next, slot.due())) {
            queue.remove(slot);
            if (next != null) {
                queue.add(slot, next);
            }
        }
    }

    /** The slot starts nothing until its row has been read. */
    @GuardedBy("this")
    void outdate(Slot slot) {
        queue.remove(slot);
        slot.outdate();
    }

    /** For a slot that leaves {@link #slots}. */
    @GuardedBy("this")
    void drop(Slot slot) {
        queue.remove(slot);
        payloads.remove(slot);
    }

    /** Whether the task starts nothing, since a write to its row is waiting for it. Its results are urgent then. */
    @GuardedBy("this")
    boolean heldBack(long id) {
        return closed || disarmed.contains(id);
    }

    /** Starts all that is due and has a thread, as long as there is room for its result. */
    @GuardedBy("this")
    void dispatch() {
        Instant now = clock.now();
        queue.advance(now, clock.nanos(), pausedSince != null);
        if (queue.takeNewAtGates()) {
            alarms.nudge();
        }
        if (fence.open() && !now.isAfter(horizon) && !now.isAfter(limitsUntil)) {
            for (Slot slot = startable(); slot != null; slot = startable()) {
                queue.remove(slot);
                start(slot);
            }
            if (wantsJobs && jobs.awaitsJobs()) {
                fetchJobs();
            }
        }
        Instant timer = queue.nextTimer();
        if (timer != null && timer.isBefore(wakeAt)) {
            wakeAt = timer;
            alarms.wake(Loop.TIMER);
        }
    }

    /** While results pile up, only a short line goes on, so that it need not wait for a crowd's commit. */
    @GuardedBy("this")
    private @Nullable Slot startable() {
        Slot slot = queue.startable(clock.nanos(), Long.MAX_VALUE);
        if (slot != null && results.full() && !slot.spec.service()) {
            slowdown.held(Bottleneck.RECORDING, requireNonNull(slot.due()));
            return results.reserve() > 0 ? queue.startable(clock.nanos(), results.reserve()) : null;
        }
        return slot;
    }

    @GuardedBy("this")
    private void start(Slot slot) {
        Instant now = clock.now();
        ClaimedJob claim = claims.get(slot.id);
        // No poll lists a claimed job, so an edit or a delete since it was claimed would go unnoticed.
        if (!requireNonNullElse(slot.row.lease().expiresAt(), now).isAfter(now.plus(Timings.FENCE_MARGIN))
                || (claim != null && now.isAfter(claim.readAt().plus(Timings.HORIZON)))) {
            return;
        }
        if (!probations.admit(slot, running)) {
            return;
        }
        Instant downUntil = Collections.max(List.of(slot.downUntil, fence.downUntil()));
        DueTask.Action action =
                new DueTask(slot.row, slot.spec, slot.progress, node).decide(now, downUntil, pausedSince, clock::now);
        if (!(action instanceof StartedRun started)) {
            RunResult skipped = (RunResult) action;
            if (skipped.request() != null) {
                slot.outdate();
            }
            add(slot, skipped);
            return;
        }
        int keptBytes = config.secretPayloads().contains(slot.handler()) ? 0 : fence.keptPayloadBytes();
        Execution execution = new Execution(
                this,
                slot,
                started.keepingPayload(keptBytes),
                requireNonNull(config.handlers().get(slot.handler())),
                claim);
        slot.start(execution);
        running.add(execution);
        queue.started(execution);
        payloads.remove(slot);
        results.expect(false);
        if (started.mustRecordFirst()) {
            results.expectStart(
                    queue.waitingForThreads() > 0 && running.stream().anyMatch(Execution::isYoung));
        } else {
            launch(execution);
        }
    }

    @GuardedBy("this")
    void launch(Execution execution) {
        try {
            execution.launch(runner);
        } catch (OutOfMemoryError noThread) {
            LOG.warn("A run could not be given a thread, and is tried again: {}", noThread.getMessage());
            results.expect(false);
        }
    }

    @GuardedBy("this")
    void finish(Slot slot, Execution execution, RunResult result) {
        running.remove(execution);
        if (queue.ended(execution, clock.nanos())) {
            alarms.nudge();
        }
        slot.finish();
        if (!result.oneOff()) {
            payloads.add(slot);
        }
        TaskState basis = result.basis().state();
        if (result.oneOff()
                || result.storage() == RunResult.Storage.IN_DOUBT
                || execution.started().kind() != NextRun.Kind.SCHEDULED
                || slot.row.retimedSince(basis)
                || payloads.shouldYield(slot)) {
            slot.outdate();
        }
        add(slot, result);
        dispatch();
        if (wantsJobs && jobs.runsLow()) {
            fetchJobs();
        }
    }

    @GuardedBy("this")
    private void fetchJobs() {
        wantsJobs = false;
        alarms.nudge();
    }

    @GuardedBy("this")
    void add(Slot slot, RunResult result) {
        slot.unstored.add(result);
        slot.progress = result.next().progress();
        // These wait for the commit: an ordered key's next job, a flow's other members, and a task after an extra run.
        boolean urgent = heldBack(slot.id)
                || queue.gates.ordered(slot.spec)
                || result.bearsOnFlows()
                || (result.request() != null && !result.oneOff());
        results.add(result, slot.checkpointBytes, urgent);
        arm(slot);
    }

    /** Starts nothing more. */
    public synchronized void close() {
        closed = true;
        queue.clear();
        results.expect(true);
    }

    /** For when the incarnation has ended, and the next will have a dispatcher of its own. */
    public synchronized void leaveThreads() {
        running.forEach(execution -> execution.leaveThreadTo(leftovers));
    }

    public synchronized boolean closed() {
        return closed;
    }

    public synchronized void stop(Predicate<Execution> which, String why, Duration within) {
        running.stream().filter(which).forEach(execution -> stop(execution, Outcome.STOPPED, why, within));
    }

    public synchronized void stop(Execution execution, Outcome outcome, String why, Duration within) {
        execution.stop(outcome, why, within);
        if (execution.service()) {
            // A service is interrupted later, by the timer.
            checkAt = clock.nanos();
            alarms.wake(Loop.TIMER);
        }
    }

    /**
     * Whether no job should be taken: a suspect is to run alone here, or the last poll is out of date. A job that was taken then
     * would join no line, so nothing would bound how many more follow it.
     */
    public synchronized boolean keepsJobsOut() {
        return probations.keepsJobsOut() || clock.now().isAfter(horizon);
    }

    /** Whether the cluster is paused, by the last poll. A survey may already show that the pause is over. */
    public synchronized boolean paused() {
        return pausedSince != null;
    }

    /**
     * How many jobs to take from each source. Follow it with {@link #leaveReady}.
     *
     * @param heads those that this node may take, by rank and then in the order of their turns
     */
    public synchronized Map<JobSource, Integer> plan(List<ReadyJobs> heads) {
        return jobs.plan(heads, clock.nanos());
    }

    /** See {@link JobPlanner#room}. */
    synchronized int room(String handler, String queueName, int gated) {
        return jobs.room(handler, queueName, gated, clock.nanos());
    }

    /** See {@link Gates#holdingJobsOf}. */
    synchronized List<Scope> gatesHoldingJobsOf(String handler) {
        return queue.gates.holdingJobsOf(handler);
    }

    /** How many one-offs of a source take so little time that it does not matter which node has them. */
    public synchronized int negligible(JobSource source) {
        return jobs.inAMoment(source);
    }

    /** How many one-offs of each key are running. */
    public synchronized Map<Scope, Integer> runningByKey() {
        return jobs.runningByKey();
    }

    /** These jobs are left for later. They keep their turns, and the work loop is nudged when they are needed. */
    public synchronized void leaveReady(List<ReadyJobs> heads) {
        jobs.left(heads, clock.nanos());
        dispatch();
        wantsJobs = !heads.isEmpty();
        if (jobs.awaitsJobs()) {
            fetchJobs();
        }
    }

    /** What has lately made runs late, if it was not a lack of threads. */
    public synchronized @Nullable Bottleneck slowedBy() {
        return slowdown.current();
    }

    /** How many runs it has started so far. */
    public synchronized long starts() {
        return queue.starts();
    }

    public synchronized int runningCount() {
        return running.size();
    }

    public synchronized int waitingCount() {
        return queue.waitingForThreads();
    }

    public synchronized double backlog() {
        return queue.backlog(clock.nanos());
    }
}
