package dev.baton.sim;

import dev.baton.balance.Cluster;
import dev.baton.balance.Peer;
import dev.baton.model.CommandRow;
import dev.baton.model.Definition;
import dev.baton.model.LastMove;
import dev.baton.model.NodeRow;
import dev.baton.model.Outcome;
import dev.baton.model.PermitRow;
import dev.baton.model.Placement;
import dev.baton.model.Review;
import dev.baton.model.RunRow;
import dev.baton.model.Survey;
import dev.baton.model.TaskBucket;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.model.UserColumn;
import dev.baton.protocol.ClusterView;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds what has not yet recovered, or settled, once the faults have ended. */
final class RecoveryCheck {
    /** The most that the rule asks a move to gain. */
    private static final double GAIN = 0.1;

    /** The longest that any schedule here waits, and a little for a handover. */
    private static final long LONGEST_PERIOD = 4 * Timeline.SECOND;

    /** A run that waits for a limit may be put off in its row, at first for about so long. */
    private static final long PUT_OFF = Timings.SHORTEST_PUT_OFF.plusSeconds(1).toNanos();

    private final World world;
    private final long calmSince;
    private final Survey survey;
    private final ClusterView view;

    RecoveryCheck(World world, long calmSince) {
        this.world = world;
        this.calmSince = calmSince;
        this.survey = world.db.survey();
        this.view = ClusterView.of(survey);
    }

    /** Null if all is well. */
    World.Violation problem() {
        String problem = Stream.<Supplier<String>>of(
                        this::nodes, this::tasks, this::holdings, this::claims, this::history)
                .map(Supplier::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        if (problem != null) {
            return new World.Violation(Check.RECOVERS, problem);
        }
        String leak = permits();
        if (leak != null) {
            return new World.Violation(Check.NO_LEAK, leak);
        }
        String uneven = balance();
        return uneven == null ? null : new World.Violation(Check.SETTLES, uneven);
    }

    private String nodes() {
        List<Machine> running =
                world.machines.stream().filter(machine -> machine.jvm != null).toList();
        for (Machine machine : running) {
            if (view.node(machine.name) == null || !machine.jvm.node.status().ready()) {
                return machine.name + " is not ready";
            }
        }
        if (survey.nodes().size() != running.size()) {
            return "a node that is gone still counts as up";
        }
        List<Long> flagged = survey.nodes().stream()
                .filter(NodeRow::coordinator)
                .map(NodeRow::incarnation)
                .toList();
        if (!flagged.equals(List.of(survey.cluster().coordinator().incarnation()))) {
            return "the coordinators are " + flagged + " under "
                    + survey.cluster().coordinator();
        }
        return world.db.openCommands().stream()
                .filter(command -> !waitsItsTurn(command))
                .map(command -> "not finished: " + command)
                .findFirst()
                .orElse(null);
    }

    /** A task takes one {@code run} request at a time. If no node can run it, later commands for it stay open. */
    private boolean waitsItsTurn(CommandRow command) {
        TaskRow row = command.action().equals("run") ? world.db.task(command.taskId()) : null;
        return row != null && row.state().activity().runRequest() != null;
    }

    private String tasks() {
        for (TaskRow row : world.db.tasks()) {
            String problem = problemOf(row, world.checks.tasks.get(row.id()));
            if (problem != null) {
                return problem + ": " + SafetyChecks.describe(row.state());
            }
        }
        return null;
    }

    private String problemOf(TaskRow row, SimTask task) {
        TaskState state = row.state();
        Definition d = row.definition();
        List<Peer> takers = view.cluster().takers(d.placement());
        if (state.lease().holder() != null && view.node(state.lease().incarnation()) == null) {
            return "held by a node that is gone";
        }
        // The job at the head of an ordered scope is judged. Those behind it need only have their edits reviewed.
        boolean behind = (state.untouched() || !state.review().edited()) && world.order.holdsUp(task, world.time.now());
        // The FlowOperator judges the members that wait, and the runs that await.
        if (takers.isEmpty()
                || behind
                || FlowChecks.waits(state)
                || world.wakeUps.awaiting().stream().anyMatch(await -> await.task() == task)) {
            return null;
        }
        if (task.hasNewFormat() && !task.invalid() && !state.review().edited() && !hasReader(d.placement())) {
            boolean stranded = state.review().active()
                    && task.kind == SimTask.Kind.ONE_OFF
                    && state.progress().dueSoon();
            return stranded ? "neither run nor refused" : null;
        }
        if (state.review().edited() || task.invalid() != (state.review().state() == Review.State.INVALID)) {
            return "not reviewed";
        }
        if (!state.review().active()) {
            return state.review().error() == null || state.lease().holder() != null
                    ? "out of service, but held or with no reason"
                    : null;
        }
        if (state.activity().runRequest() != null) {
            return "a request is waiting";
        }
        if (task.kind == SimTask.Kind.ONE_OFF) {
            return d.paused() || d.runAt().isAfter(survey.now().plusSeconds(60)) ? null : "not done";
        }
        NodeRow holder = view.node(state.lease().incarnation());
        if (holder == null || !state.lease().expiresAt().isAfter(survey.now())) {
            return "not held";
        }
        Peer peer = view.cluster().peer(holder.key());
        // A task that was revived is pinned to the node that could read it, for the time being.
        boolean pinned = takers.get(0).name().equals(d.get(UserColumn.PIN))
                && !(task.refused && !state.review().bucket().placement().equals(d.placement()));
        if (!peer.inService()
                || !peer.canRun(state.review().bucket().placement())
                || (pinned && !peer.name().equals(d.get(UserColumn.PIN)))) {
            return "held by the wrong node";
        }
        if (TaskGenerator.DISTANT_SCHEDULE.equals(d.schedule())) {
            return null;
        }
        return running(task, row) == !d.paused() ? null : d.paused() ? "running in a pause" : "not running";
    }

    /** Whether a node of the new build is in service that may run such a task. */
    private boolean hasReader(Placement placement) {
        return world.machines.stream()
                .anyMatch(machine -> !machine.oldBuild
                        && view.takes(machine.name, new Placement(placement.handler(), placement.tag(), machine.name)));
    }

    private boolean running(SimTask task, TaskRow row) {
        if (task.runs.isEmpty()) {
            return false;
        }
        SimRun last = task.runs.get(task.runs.size() - 1);
        if (task.kind == SimTask.Kind.SERVICE) {
            return last.fate == SimRun.Fate.GOING && last.kind == SimTask.Kind.SERVICE;
        }
        long putOff = world.scenario.limits() && !task.definition().paused() && world.limitWaits.bottleneck(row) != null
                ? PUT_OFF
                : 0;
        return last.beganAt > calmSince
                && last.version == task.versions.size() - 1
                && !last.requested()
                && last.row.scheduledAt().isAfter(survey.now().minusNanos(LONGEST_PERIOD + putOff));
    }

    private String holdings() {
        Map<Long, Map<TaskBucket, Long>> counted = new HashMap<>();
        for (TaskRow row : world.db.tasks()) {
            if (row.state().review().bucket() != null) {
                counted.computeIfAbsent(row.state().lease().incarnation(), key -> new HashMap<>())
                        .merge(row.state().review().bucket(), 1L, Long::sum);
            }
        }
        for (NodeRow node : survey.nodes()) {
            if (!survey.holdings().get(node.incarnation()).equals(counted.getOrDefault(node.incarnation(), Map.of()))) {
                return node.name() + " has published holdings that are not what it holds";
            }
        }
        return null;
    }

    private String claims() {
        return survey.claims().stream()
                .filter(claim -> !claim.taskIds().isEmpty() || view.node(claim.incarnation()) == null)
                .map(claim -> "left over: " + claim)
                .findFirst()
                .orElse(null);
    }

    /** Where recurring tasks keep running, permits come and go. There the {@link LeakProbe} finds a leak. */
    private String permits() {
        for (PermitRow row : world.db.permits()) {
            boolean kept = Stream.concat(row.holders().keySet().stream(), row.waiters().stream())
                    .anyMatch(incarnation -> view.node(incarnation) != null);
            if (kept
                    && world.limitChecks.runs(row.scope()).stream()
                            .noneMatch(run -> run.kind != SimTask.Kind.ONE_OFF
                                    && run.endedAt > world.time.now() - LONGEST_PERIOD)) {
                return "a permit is kept, or waited for, with no work for it: " + row;
            }
        }
        return null;
    }

    private String history() {
        Instant recent = survey.now().minusSeconds(1);
        for (RunRow run : world.db.runs(
                run -> run.outcome() == Outcome.RUNNING && run.startedAt().isBefore(recent))) {
            if (world.checks.tasks.get(run.taskId()).runs.stream()
                    .noneMatch(real -> real.fate == SimRun.Fate.GOING
                            && real.row.startedAt().equals(run.startedAt()))) {
                return "a run that is over stands as running: " + run;
            }
        }
        return null;
    }

    /** Looks for a single move that would help beyond the margin. */
    private String balance() {
        if (!survey.marks().isEmpty()) {
            return "marks are open: " + survey.marks();
        }
        if (!survey.nodes().stream().allMatch(view::settled)) {
            return null;
        }
        for (TaskRow row : world.db.tasks()) {
            TaskBucket bucket = row.state().review().bucket();
            if (bucket == null || row.state().lease().holder() == null || movedLately(row.state())) {
                continue;
            }
            Cluster cluster = view.cluster().ofSize(bucket.size());
            double load = cluster.peer(row.state().lease().holder()).load();
            double margin = view.settings().margin() * cluster.level(bucket.placement());
            for (Peer peer : cluster.takers(bucket.placement())) {
                double after = (peer.weight() + bucket.weight()) / peer.effectiveCapacity();
                if (peer.load() + margin < load * 0.999 && after < load * (0.999 - GAIN) && !wouldWait(row, peer)) {
                    return peer.name() + " at load " + peer.load() + " should take, from load " + load + ", "
                            + SafetyChecks.describe(row.state());
                }
            }
        }
        return null;
    }

    /** Whether the node has as many tasks with this period as it has threads, so that balance may keep this one away. */
    private boolean wouldWait(TaskRow row, Peer peer) {
        long crowd = world.db.tasks().stream()
                .filter(other -> peer.name().equals(other.state().lease().holder())
                        && period(other).equals(period(row)))
                .count();
        return !row.state().review().service()
                && crowd >= view.node(peer.name()).profile().threads();
    }

    private static String period(TaskRow row) {
        return String.valueOf(row.definition().schedule()).replace("@after", "@every");
    }

    /** Whether balance must leave it alone for now, because it moved lately. */
    private boolean movedLately(TaskState task) {
        LastMove lastMove = task.lastMove();
        return lastMove.noReturnUntil() != null
                && (lastMove.noReturnUntil().isAfter(survey.now())
                        || (task.review().service()
                                && lastMove.movedAt()
                                        .plus(view.settings().serviceStay())
                                        .isAfter(survey.now())));
    }
}
