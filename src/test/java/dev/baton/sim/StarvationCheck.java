package dev.baton.sim;

import dev.baton.model.Claim;
import dev.baton.model.Definition;
import dev.baton.model.Placement;
import dev.baton.model.Scope;
import dev.baton.model.Survey;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.PeriodClass;
import dev.baton.protocol.TaskSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that nothing due waits without bound while younger work of its priority runs. A task may wait long behind older
 * work of its own line, as long as that moves on, and behind a higher priority. Time is counted in looks: one for each second in which a
 * node reads a survey, so an outage or a slow database uses up none.
 */
final class StarvationCheck {
    /** A run takes up to 5 s, and handing a job from one node to another takes a few more. */
    private static final int MOST_LOOKS = 7;

    /** A member must be judged first. That takes many statements, and after some have failed the duty rests for 4 s. */
    private static final int LOOKS_TO_JUDGE = 4;

    private static final Comparator<TaskState> AS_TAKEN = Comparator.<TaskState, Instant>comparing(
                    task -> task.progress().nextRunAt())
            .thenComparingLong(TaskState::id);

    /** Only jobs have a scope here: their queues and keys take turns. */
    private record Line(String handler, Scope scope, int periodClass) {
        boolean jobs() {
            return scope != null;
        }

        static Line of(Definition definition, SimTask.Kind kind) {
            TaskSpec spec = TaskSpec.ifValid(definition);
            return new Line(
                    definition.placement().handler(),
                    kind == SimTask.Kind.ONE_OFF ? definition.scope() : null,
                    spec == null ? 0 : PeriodClass.of(spec.schedule()));
        }
    }

    private record Start(SimRun run, Line line, int priority, Instant due) {}

    /** What one node has started since its last look, and for how many looks it has passed over each task. */
    private static final class Watch {
        long lookedAt;
        int seen;
        Map<Long, Integer> passedOver = Map.of();
    }

    private final World world;
    private final List<Start> starts = new ArrayList<>();
    private final Map<Jvm, Watch> watches = new HashMap<>();

    StarvationCheck(World world) {
        this.world = world;
    }

    void began(SimRun run, Instant due) {
        if (run.kind != SimTask.Kind.SERVICE) {
            Definition definition = run.task.versions.get(run.version).definition();
            starts.add(new Start(run, Line.of(definition, run.kind), definition.priority(), due));
        }
    }

    void surveyed(Jvm jvm, Survey survey) {
        Watch watch = watches.computeIfAbsent(jvm, unused -> new Watch());
        if (world.time.now() - watch.lookedAt < Timeline.SECOND) {
            return;
        }
        List<Start> lately = starts.subList(watch.seen, starts.size());
        ClusterView view = ClusterView.of(survey);
        Map<Long, Integer> passedOver = new HashMap<>();
        List<TaskRow> waiting = world.db.tasks().stream()
                .filter(row -> waitsFor(jvm, row, view))
                .toList();
        int top = waiting.stream()
                .mapToInt(row -> row.definition().priority())
                .max()
                .orElse(0);
        boolean excused = world.killers.holdUp(jvm) || SteadySimulation.hasLongRun(world, jvm);
        boolean overflowing = waiting.stream()
                        .filter(row -> row.state().review().bucket() != null)
                        .count()
                > jvm.machine.config.budget().dueRows();
        for (TaskRow row : waiting) {
            Line line = Line.of(row.definition(), world.checks.tasks.get(row.id()).kind);
            if (lately.stream()
                    .noneMatch(start -> serves(start, row, line) || (overflowing && movesPollOn(jvm, start, row)))) {
                Scope bottleneck = world.limitWaits.bottleneck(row);
                // To take a task needs many statements in a row.
                boolean hindered = row.state().lease().holder() == null && jvm.workFailedAt >= watch.lookedAt;
                boolean overtaken = !excused
                        && !hindered
                        && !(line.jobs() && hungJobsHaveTheirShare(jvm))
                        && !(bottleneck == null && hasLongQueueJob(jvm))
                        && row.definition().priority() == top
                        && lately.stream()
                                .anyMatch(start -> showsRoom(start.run(), jvm, bottleneck)
                                        && (overtakes(start, row) || takesTurn(start, row, line))
                                        && !world.limitWaits.makesWay(start.run(), row));
                int looks = watch.passedOver.getOrDefault(row.id(), 0) + (overtaken ? 1 : 0);
                passedOver.put(row.id(), looks);
                // Under a limit, the nodes take turns too.
                int most = MOST_LOOKS
                        + (bottleneck == null ? 0 : world.machines.size())
                        + (row.definition().member() ? LOOKS_TO_JUDGE : 0);
                if (looks > most && looks > most + startsInARound(line, waiting)) {
                    world.fail(
                            Check.NO_STARVATION,
                            jvm.machine.name + " keeps running other work before "
                                    + SafetyChecks.describe(row.state()));
                }
            }
        }
        watch.passedOver = passedOver;
        watch.lookedAt = world.time.now();
        watch.seen = starts.size();
    }

    /** Whether a run took what a task on this node waits for: a thread, or its turn under a limit while a thread is idle. */
    private static boolean showsRoom(SimRun run, Jvm jvm, Scope bottleneck) {
        return bottleneck == null
                ? run.jvm == jvm
                : LimitHistory.covers(bottleneck, run.scope)
                        && (run.jvm == jvm || jvm.runs.size() < jvm.machine.config.threads() / 2);
    }

    /** Such jobs may take all threads but those that are kept for frequent tasks. */
    private boolean hasLongQueueJob(Jvm jvm) {
        return world.scenario.limits()
                && jvm.runs.stream().anyMatch(run -> run.task.behaviour.longest() == QueueProducer.LONG_RUN_MILLIS);
    }

    /** A run whose connection hangs outlasts the 5 s that this check allows for. Its line may then have no further thread. */
    private boolean hungJobsHaveTheirShare(Jvm jvm) {
        long hung = jvm.runs.stream()
                .filter(run -> run.kind == SimTask.Kind.ONE_OFF
                        && run.beganAt >= 0
                        && world.time.now() - run.beganAt > 5 * Timeline.SECOND)
                .count();
        return 2 * hung >= jvm.machine.config.threads();
    }

    /** A key gets its turn once in each round of its queue's keys, and each of those waits for a round of the queues. */
    private long startsInARound(Line line, List<TaskRow> waiting) {
        if (!world.scenario.limits() && !world.scenario.flows()) {
            return 0;
        }
        List<Scope> keys =
                waiting.stream().map(row -> row.definition().scope()).distinct().toList();
        long rivals = line.jobs()
                ? keys.stream()
                        .filter(key -> key.queue().equals(line.scope().queue()))
                        .count()
                : 1;
        return rivals * keys.stream().map(Scope::queue).distinct().count();
    }

    /** Whether the task is due, and this node holds it or should take it. */
    private boolean waitsFor(Jvm jvm, TaskRow row, ClusterView view) {
        TaskState state = row.state();
        SimTask task = world.checks.tasks.get(row.id());
        Instant due = state.progress().nextRunAt();
        if (task == null
                || task.heldOpen
                // A suspect waits for other suspects, whatever else runs.
                || state.progress().losses().suspect()
                || task.kind == SimTask.Kind.SERVICE
                || view.settings().paused()
                || row.definition().paused()
                || !state.review().active()
                || due == null
                || due.isAfter(world.time.instant())
                || (!task.runs.isEmpty() && task.runs.get(task.runs.size() - 1).fate == SimRun.Fate.GOING)
                || (world.scenario.limits() && world.limitWaits.barred(row))) {
            return false;
        }
        if (state.lease().holder() != null) {
            return state.lease().holder().equals(jvm.machine.name);
        }
        if (state.untouched()
                && view.survey().claims().stream()
                        .anyMatch(claim -> claim.taskIds().contains(row.id()) && !isOwn(jvm, claim, view))) {
            return false;
        }
        Placement placement = row.definition().placement();
        return state.lease().expiresAt() == null
                && view.takes(jvm.machine.name, placement)
                && !behindFreeTask(jvm, state, view);
    }

    /**
     * Free standing tasks of one bucket are taken oldest first, so only the head of that queue can be passed over. If a
     * batch is too small to serve every bucket, they are all one queue.
     */
    private boolean behindFreeTask(Jvm jvm, TaskState task, ClusterView view) {
        if (task.review().bucket() == null) {
            return false;
        }
        List<TaskState> free = world.db.tasks().stream()
                .map(TaskRow::state)
                .filter(other -> other.lease().expiresAt() == null
                        && other.review().bucket() != null
                        && view.takes(jvm.machine.name, other.review().bucket().placement()))
                .toList();
        boolean oneQueue =
                free.stream().map(other -> other.review().bucket()).distinct().count()
                        > jvm.machine.config.budget().batch();
        return free.stream()
                .anyMatch(other -> (oneQueue
                                || task.review().bucket().equals(other.review().bucket()))
                        && other.progress().nextRunAt() != null
                        && AS_TAKEN.compare(other, task) < 0);
    }

    /** Standing tasks that do not fit in a poll wait for the older ones of every handler. */
    private static boolean movesPollOn(Jvm jvm, Start start, TaskRow row) {
        return start.run().jvm == jvm
                && !start.line().jobs()
                && row.state().review().bucket() != null
                && start.priority() == row.definition().priority()
                && !overtakes(start, row);
    }

    /** Once they are held, recurring tasks do not wait for another line, however much older its work is. */
    private static boolean takesTurn(Start start, TaskRow row, Line line) {
        return !line.jobs()
                && row.state().lease().holder() != null
                && !start.line().equals(line)
                && start.priority() == row.definition().priority();
    }

    private static boolean isOwn(Jvm jvm, Claim claim, ClusterView view) {
        return claim.node().equals(jvm.machine.name) && view.node(claim.incarnation()) != null;
    }

    private static boolean overtakes(Start start, TaskRow row) {
        return start.priority() == row.definition().priority()
                && start.due().isAfter(row.state().progress().nextRunAt());
    }

    /** Whether it is a run of the task, or of one that is ahead of it in its line. */
    private static boolean serves(Start start, TaskRow row, Line line) {
        return start.run().task.id == row.id()
                || (start.line().equals(line)
                        && start.priority() >= row.definition().priority()
                        && !overtakes(start, row));
    }
}
