package dev.baton.sim;

import dev.baton.model.LastMove;
import dev.baton.model.Lease;
import dev.baton.model.Outcome;
import dev.baton.model.Reason;
import dev.baton.model.RunRow;
import dev.baton.model.Survey;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The only cases in which overload excuses what would otherwise break a promise. Each
 * excuses just the tasks, runs or time that it was seen to hit.
 *
 * <ol>
 *   <li>On a {@link SlowServer}, a holder does not get round to renewing a row's lease. It then stops the run, and the task fails over.
 *   <li>A graceful stop runs out of time, as it can with small batches or many failed statements. Rows that are not released yet fail over, as
 *       after a crash. On a slow server, results that are not stored yet are lost too.
 *   <li>On a slow server, a node learns seconds late that a pause has ended, and lets instants go until then.
 * </ol>
 */
final class OverloadExemptions {
    /** A node gives up on a lease a second before its end, and may hear of a renewal only when the slow reply comes. */
    private static final Duration TOO_LATE = Duration.ofSeconds(1).plusNanos(SlowServer.LONGEST_WAIT_IN_A_STATEMENT);

    /** The shortest stop timeout of a seed is 2 s, and a duty rests for longer after each failure. */
    private static final int FAILURES_THAT_DELAY_A_STOP = 3;

    /** One holder's time with one task. */
    private record Tenure(long taskId, long epoch) {}

    private final World world;
    private final Set<Tenure> unrenewed = new HashSet<>();
    private final Set<SimRun> unstored = new HashSet<>();
    private final Set<Long> failedOver = new HashSet<>();

    /** For each node that has seen a pause, how many surveys it has read since. */
    private final Map<Jvm, Integer> surveysSincePause = new HashMap<>();

    private Instant pauseHeededUntil = Instant.MIN;

    OverloadExemptions(World world) {
        this.world = world;
    }

    private boolean mayStopLate(Jvm jvm) {
        return world.scenario.overload().tight() || jvm.failuresInStop >= FAILURES_THAT_DELAY_A_STOP;
    }

    void noteWrite(TaskState before, TaskState after) {
        noteLease(before);
        if (before.untouched() && after.lastMove().lapse() == LastMove.Lapse.CRASH) {
            noteForfeit(after);
        }
        // Peers take the rows that a stopped node has left as soon as it says so, which is just before it exits.
        if (after.mark().reason() == Reason.FAILOVER
                && world.machines.stream()
                        .anyMatch(machine -> machine.name.equals(before.lease().holder())
                                && machine.jvm != null
                                && mayStopLate(machine.jvm)
                                && machine.jvm.stopTimedOut())) {
            failedOver.add(before.id());
        }
    }

    /** A job on a node's list has its lease there, from just before its run. Had its result been stored, it would have left the list. */
    private void noteForfeit(TaskState job) {
        long lease = world.scenario.settings().taskLease().minus(TOO_LATE).toNanos();
        if (world.scenario.overload().slowDatabase()
                && world.checks.tasks.get(job.id()).runs.stream()
                        .anyMatch(run -> !run.jvm.gone && run.beganAt + lease < world.time.now())) {
            noteUnrenewed(job);
        }
    }

    private void noteLease(TaskState row) {
        Lease lease = row.lease();
        if (world.scenario.overload().slowDatabase()
                && lease.holder() != null
                && lease.expiresAt().isBefore(world.time.instant().plus(TOO_LATE))) {
            noteUnrenewed(row);
        }
    }

    private void noteUnrenewed(TaskState row) {
        if (unrenewed.add(new Tenure(row.id(), row.lease().epoch()))) {
            world.count("exempt: lease not renewed in time");
            failedOver.add(row.id());
        }
    }

    /** A node acts on a survey during the round that follows, so the second survey after a pause shows that it knows. */
    void noteSurvey(Jvm jvm, Survey survey) {
        if (world.scenario.overload().slowDatabase()
                && survey.cluster().settings().paused()) {
            surveysSincePause.put(jvm, 0);
        } else if (surveysSincePause.containsKey(jvm) && surveysSincePause.merge(jvm, 1, Integer::sum) <= 2) {
            pauseHeededUntil = world.time.instant();
        }
    }

    /** A node has exited after its stop timeout. */
    void noteLateExit(Jvm jvm) {
        if (!mayStopLate(jvm)) {
            return;
        }
        world.count("exempt: stop that ran out of time");
        for (TaskRow row : world.db.tasks()) {
            if (jvm.machine.name.equals(row.state().lease().holder())) {
                failedOver.add(row.id());
            }
        }
        if (!world.scenario.overload().slowDatabase()) {
            return;
        }
        record Key(long taskId, Instant startedAt) {}
        Set<Key> stored = world.db.runs(run -> run.outcome() != Outcome.RUNNING).stream()
                .map(run -> new Key(run.taskId(), run.startedAt()))
                .collect(Collectors.toSet());
        world.checks.tasks.values().stream()
                .flatMap(task -> task.runs.stream())
                .filter(run -> run.jvm == jvm && !stored.contains(new Key(run.row.taskId(), run.row.startedAt())))
                .forEach(unstored::add);
    }

    boolean mayBeStopped(RunRow run) {
        TaskRow row = world.db.task(run.taskId());
        if (row != null) {
            noteLease(row.state());
        }
        return unrenewed.contains(new Tenure(run.taskId(), run.epoch()));
    }

    boolean mayBeRepeated(SimRun run) {
        return unstored.contains(run) || unrenewed.contains(new Tenure(run.row.taskId(), run.row.epoch()));
    }

    boolean mayStillBePaused(Instant instant) {
        return instant.isBefore(pauseHeededUntil);
    }

    boolean mayMissInstants(SimTask task) {
        return failedOver.contains(task.id);
    }
}
