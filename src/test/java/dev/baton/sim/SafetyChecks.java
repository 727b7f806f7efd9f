package dev.baton.sim;

import static java.util.Objects.requireNonNullElse;

import dev.baton.model.Claim;
import dev.baton.model.Definition;
import dev.baton.model.Event;
import dev.baton.model.LastMove;
import dev.baton.model.Reason;
import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Checks the promises at each step, against its own record of what users asked for and what handlers did. */
final class SafetyChecks {
    /** The promised two seconds, plus the most by which a node's reading of the clock lags. */
    static final Duration EDIT_DELAY = Duration.ofMillis(2050);

    final Map<Long, SimTask> tasks = new LinkedHashMap<>();
    /** When a standing task last changed hands or was marked. */
    long movedAt;
    /** When the cluster was first paused. */
    long pausedAt = Long.MAX_VALUE;

    /** When it was last resumed; 0 if it was never paused. */
    long resumedAt;

    private final World world;
    private final Map<String, List<SimRun>> going = new HashMap<>();

    /** Whose claim each task was last added to. */
    private final Map<Long, String> claimants = new HashMap<>();

    SafetyChecks(World world) {
        this.world = world;
    }

    /** The runs that are going under the same name. */
    private List<SimRun> sameName(SimRun run) {
        String key = run.row.taskName() == null
                ? run.task.toString()
                : run.task.definition().flow() + " " + run.row.taskName() + " " + run.row.shard();
        return going.computeIfAbsent(key, unused -> new ArrayList<>(2));
    }

    void began(SimRun run) {
        world.count("runs");
        world.log(run.row.node(), () -> "begins " + run);
        for (SimRun other : sameName(run)) {
            if (other.task != run.task
                    && (run.kind == SimTask.Kind.ONE_OFF || run.task.changedKind() || other.task.changedKind())) {
                // Only a standing task waits for the one whose name it took.
                continue;
            }
            if (!other.frozenPastItsLease()) {
                world.fail(Check.NO_OVERLAP, run + " began while " + other + " was going");
            }
        }
        sameName(run).add(run);
        TaskRow row = world.db.task(run.task.id);
        if (row != null && !holds(run, row.state())) {
            world.fail(Check.ONE_HOLDER, run + " began under " + row.state().lease() + " and " + world.db.claims());
        }
        checkTime(run);
        run.task.runs.forEach(earlier -> checkTokens(earlier, run));
        run.task.runs.stream().filter(run::repeats).forEach(earlier -> checkRepeat(earlier, run));
        run.task.runs.add(run);
    }

    boolean holds(SimRun run, TaskState row) {
        return row.untouched()
                ? world.db.claims().stream()
                        .filter(claim -> claim.taskIds().contains(row.id()))
                        .map(Claim::incarnation)
                        .toList()
                        .equals(List.of(run.row.incarnation()))
                : row.heldBy(run.row.incarnation(), run.row.epoch());
    }

    /** Checks what handlers pass to other systems: the epoch as a fencing token, and the instant as an idempotency key. */
    private void checkTokens(SimRun earlier, SimRun run) {
        if (earlier.row.incarnation() != run.row.incarnation() && earlier.row.epoch() >= run.row.epoch()) {
            world.fail(Check.FENCED, run + " has no later epoch than " + earlier);
        }
        SimTask task = run.task;
        // A member serves the instant of its flow, whatever job an edit makes of it.
        boolean sameInstant = task.definition().member() || run.repeats(earlier);
        if (run.kind == SimTask.Kind.ONE_OFF
                && !task.changedKind()
                && task.requests.isEmpty()
                && !task.retried
                // Nobody can tell what an edit has changed in a job that Baton has never written.
                && !(task.forfeited && task.versions.size() > 1 && run.repeats(earlier))
                && sameInstant != run.row.scheduledAt().equals(earlier.row.scheduledAt())) {
            world.fail(
                    Check.EXACTLY_ONCE,
                    "the instants of " + earlier + " and " + run + " mislead as to whether it is a repeat");
        }
    }

    private void checkTime(SimRun run) {
        SimTask task = run.task;
        Definition given = task.versions.get(run.version).definition();
        Instant now = world.time.instant();
        boolean asked = run.requested() || (run.kind == SimTask.Kind.ONE_OFF && !task.requests.isEmpty());
        // Each reading of a node's clock is a microsecond later than the last, and here many can take no time at all.
        if (run.row.scheduledAt().isAfter(now.plusNanos(100_000))
                || (!asked && given.runAt().isAfter(now))) {
            world.fail(Check.NEVER_EARLY, run + " began at " + now);
        }
        Instant outdated = run.version + 1 < task.versions.size()
                ? task.versions.get(run.version + 1).committedAt()
                : task.deletedAt;
        if (outdated != null && run.row.startedAt().isAfter(outdated.plus(EDIT_DELAY))) {
            world.fail(Check.EDITS_APPLY, run + " started though its row was changed at " + outdated);
        }
        if (given.paused() && !asked) {
            world.fail(Check.EDITS_APPLY, run + " started though it is paused");
        }
    }

    private void checkRepeat(SimRun earlier, SimRun run) {
        if (earlier.succeeded() && !earlier.metFault() && !world.exemptions.mayBeRepeated(earlier)) {
            world.fail(Check.EXACTLY_ONCE, run + " repeats " + earlier + ", which succeeded");
        }
        boolean failed = earlier.fate == SimRun.Fate.FAILED || earlier.timedOut;
        if (run.task.atMostOnce()
                && !run.task.retried
                && earlier.fate != SimRun.Fate.SUSPENDED
                && !(failed && earlier.row.attempt() < run.row.attempt())) {
            world.fail(Check.AT_MOST_ONCE, run + " repeats " + earlier + ", which was " + earlier.fate);
        }
    }

    void returned(SimRun run) {
        sameName(run).remove(run);
    }

    void signalled(SimRun run) {
        SimTask task = run.task;
        Integer timeout = task.definition().timeoutSeconds();
        run.timedOut = timeout != null
                && !run.row.startedAt().plusSeconds(timeout).minusMillis(5).isAfter(world.time.instant());
        world.log(run.row.node(), () -> "signals " + run);
        boolean cause = run.timedOut
                || run.metFault()
                || run.jvm.stopping
                || task.cancelled
                || task.deletedAt != null
                || run.committed
                || world.exemptions.mayBeStopped(run.row);
        if (run.kind != SimTask.Kind.SERVICE && !cause) {
            world.fail(Check.NEVER_CUT_SHORT, run + " was asked to stop");
        }
    }

    /** A handler's own database work has been committed. */
    void committed(SimRun run) {
        world.count("transactional effects");
        for (SimRun other : run.task.runs) {
            if (other.committed && other.repeats(run)) {
                world.fail(Check.EFFECT_ONCE, run + " committed, and so had " + other);
            } else if (other.row.epoch() > run.row.epoch()) {
                world.fail(Check.FENCED, run + " committed after " + other + " had begun");
            }
        }
        run.committed = true;
    }

    void written(String by, TaskRow before, TaskRow after) {
        world.log(by, () -> after == null ? "deleted #" + before.id() : "wrote " + describe(after.state()));
        world.flows.written(before, after);
        if (before == null || after == null) {
            return;
        }
        TaskState was = before.state();
        TaskState is = after.state();
        if (is.lastMove().lapse() == LastMove.Lapse.DOWNTIME && was.lastMove().lapse() == null) {
            tasks.get(is.id()).downUntil = world.time.instant();
        }
        world.exemptions.noteWrite(was, is);
        world.shortcuts.written(was, is);
        world.killers.written(before, after);
        world.order.written(was, is);
        noteReview(tasks.get(is.id()), was, is);
        if (was.lease().incarnation() != 0
                && is.lease().incarnation() != was.lease().incarnation()
                && !was.lease().expiresAt().isAfter(world.time.instant())) {
            tasks.get(is.id()).lapsedEpochs.add(was.lease().epoch());
        }
        if (is.lastMove().lapse() == LastMove.Lapse.CRASH) {
            SimTask task = tasks.get(is.id());
            task.leftLocked |= task.heldOpen;
            task.forfeited |= was.untouched();
        }
        String holder = was.untouched() ? claimants.get(was.id()) : was.lease().holder();
        if (is.progress().runCount() != was.progress().runCount() && !by.equals(holder)) {
            world.fail(Check.FENCED, by + " stored a result in #" + was.id() + " under " + was.lease());
        }
        if (was.lease().incarnation() != 0
                && is.lease().incarnation() != 0
                && was.lease().epoch() != is.lease().epoch()) {
            world.count("moves with no mark");
        }
        if (is.review().bucket() != null
                && (is.lease().incarnation() != was.lease().incarnation()
                        || !Objects.equals(is.mark().candidate(), was.mark().candidate()))) {
            movedAt = world.time.now();
        }
    }

    private void noteReview(SimTask task, TaskState was, TaskState is) {
        if (was.review().state() == Review.State.INVALID && is.review().active()) {
            Instant owed = SimTask.owed(was);
            if (!was.review().edited()) {
                world.count("tasks revived");
            } else if (owed != null) {
                task.mended.put(owed, world.time.instant());
            }
        }
        task.refused |= is.review().state() == Review.State.INVALID
                && is.review().error().startsWith("payload");
    }

    void claimed(Claim claim) {
        world.log(claim.node(), () -> "claims " + claim.taskIds());
        world.count("claims saved");
        for (long id : claim.taskIds()) {
            if (claimants.put(id, claim.node()) == null) {
                world.shortcuts.claimed(world.db.task(id));
            }
        }
    }

    void eventAdded(Event event) {
        world.log(
                "event",
                () -> event.kind() + (event.taskId() == null ? " " : " #" + event.taskId() + " ") + event.detail());
        if (event.kind() == Event.Kind.MOVE) {
            world.count("moves");
            world.count("moves: " + Words.of(requireNonNullElse(event.reason(), Reason.UNFIT)));
            if (event.reason() == Reason.WAITING && world.scenario.crashes()) {
                world.count("handovers of waiting runs among crashes");
            }
        } else if (event.kind() == Event.Kind.DEATH) {
            world.count("nodes declared dead");
            if (!world.scenario.crashes()
                    && world.machines.stream()
                            .anyMatch(machine -> machine.name.equals(event.node())
                                    && machine.jvm != null
                                    && machine.jvm.node.joined().isDone())) {
                world.fail(Check.STAYS_ALIVE, event.detail());
            }
        }
    }

    static String describe(TaskState task) {
        return "#" + task.id() + " " + task.review().state() + (task.review().edited() ? " edited" : "")
                + part(
                        "weight",
                        task.review().bucket() == null
                                ? null
                                : task.review().bucket().weight())
                + part("holder", task.lease().holder())
                + part("epoch", task.lease().epoch())
                + part("lease", task.lease().expiresAt())
                + part("candidate", task.mark().candidate())
                + part("reason", task.mark().reason())
                + part("next", task.progress().nextRunAt())
                + part("repeats", task.progress().retryOf())
                + part("results", task.progress().runCount())
                + part("running", task.activity().runningSince())
                + part("request", task.activity().runRequest())
                + part("met", task.needs().met() == 0 ? null : true)
                + part("waiting", task.needs().waitingSince())
                + part("lapse", task.lastMove().lapse());
    }

    private static String part(String name, Object value) {
        return value == null ? "" : " " + name + "=" + value;
    }
}
