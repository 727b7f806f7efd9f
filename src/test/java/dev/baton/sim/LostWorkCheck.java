package dev.baton.sim;

import static java.util.Objects.requireNonNullElse;

import dev.baton.model.CommandRow;
import dev.baton.model.Definition;
import dev.baton.model.MissedInstants;
import dev.baton.model.Outcome;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.UserColumn;
import dev.baton.schedule.Schedule;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks, once all has recovered, for work that was asked for and neither done nor visibly given up. */
final class LostWorkCheck {
    private static final long GROUP_COMMIT = 250 * Timeline.MILLI;

    private final World world;
    private final SimTask task;
    private final List<RunRow> history;

    private LostWorkCheck(World world, SimTask task, List<RunRow> history) {
        this.world = world;
        this.task = task;
        this.history = history;
    }

    static void of(World world) {
        Map<Long, List<RunRow>> history =
                world.db.runs(run -> true).stream().collect(Collectors.groupingBy(RunRow::taskId));
        for (SimTask task : world.checks.tasks.values()) {
            new LostWorkCheck(world, task, history.getOrDefault(task.id, List.of())).check();
        }
    }

    private void check() {
        TaskRow row = world.db.task(task.id);
        if (row == null
                && task.deletedAt == null
                && !task.unrun
                && (task.kind != SimTask.Kind.ONE_OFF
                        || task.runs.stream()
                                .noneMatch(run -> run.job == SimTask.job(task.definition()) && run.succeeded()))) {
            world.fail(Check.NOTHING_LOST, task + " is gone, and its last version never succeeded");
        }
        for (RunRow run : history) {
            if (run.outcome() == Outcome.SUCCEEDED
                    && task.runs.stream()
                            .noneMatch(real -> real.row.startedAt().equals(run.startedAt()) && real.succeeded())) {
                world.fail(Check.NOTHING_LOST, "the history has a success that no handler had: " + run);
            }
        }
        task.runs.stream()
                .filter(run -> run.kind == SimTask.Kind.RECURRING && !run.requested())
                // What was missed ahead of a run reaches the history with that run.
                .filter(run -> world.time.now() - run.beganAt > GROUP_COMMIT)
                .collect(Collectors.groupingBy(
                        run -> task.versions.get(run.version).timing(), TreeMap::new, Collectors.toList()))
                .forEach(this::checkInstants);
        // A requested run is given up if it is lost while its task is crashing.
        boolean crashed =
                history.stream().filter(run -> run.outcome() == Outcome.LOST).count() >= 3;
        if (task.kind != SimTask.Kind.ONE_OFF
                && !task.changedKind()
                && row != null
                && !crashed
                && task.versions.stream()
                        .noneMatch(version -> TaskGenerator.INVALID_SCHEDULE.equals(
                                version.definition().schedule()))) {
            task.requests.forEach((instant, command) -> {
                if (world.db.command(command).progress().status() == CommandRow.Status.DONE
                        && !instant.equals(row.state().activity().runRequest())
                        && !served(instant, 1)) {
                    world.fail(Check.NOTHING_LOST, task + " never ran for " + instant + ", as a command asked");
                }
            });
        }
    }

    /** Checks each instant from the first to the last that ran under one schedule; for the first schedule, from the insert. */
    private void checkInstants(int timing, List<SimRun> runs) {
        Definition d = task.versions.get(timing).definition();
        Schedule.Recurring schedule = (Schedule.Recurring) Schedule.parse(d.schedule(), d.zone(), d.runAt());
        Instant first = runs.get(0).row.scheduledAt();
        Instant last = runs.get(runs.size() - 1).row.scheduledAt();
        if (timing != task.last().timing() || task.deletedAt != null) {
            // An edit or a delete drops what a crash has left to be done again.
            last = runs.stream()
                    .filter(this::hasResult)
                    .map(run -> run.row.scheduledAt())
                    .max(Comparator.naturalOrder())
                    .orElse(Instant.MIN);
        }
        Instant from = runs.get(0).version == 0 ? schedule.next(d.runAt()) : first;
        for (Instant instant = from; instant.isBefore(last); instant = schedule.next(instant)) {
            if (served(instant, requireNonNullElse(d.maxAttempts(), 1))
                    || inPause(instant)
                    || task.droppedByMending(instant)
                    || stillOwed(timing, instant)) {
                continue;
            }
            if (missedRows(instant).findAny().isEmpty()) {
                world.fail(
                        Check.NOTHING_LOST, task + " never finished " + instant + ", and its history does not say why");
            } else if (!letGoInPause(instant)
                    && (d.get(UserColumn.MISFIRE).equals("all")
                            || (instant.isAfter(first)
                                    && hasNoCauseToMiss(d)
                                    && !missedSinceDowntime(instant)
                                    && !((world.scenario.steady() || world.scenario.limits())
                                            && fellBehind(schedule, instant))))) {
                world.fail(Check.NOTHING_LOST, task + " let " + instant + " go with no cause");
            }
        }
    }

    /** Such instants come before the first run, unless a limit had put that off for an earlier one. */
    private boolean missedSinceDowntime(Instant instant) {
        return world.scenario.limits()
                && missedRows(instant).anyMatch(run -> !run.scheduledAt().isAfter(task.downUntil));
    }

    /** A task lets instants go once it is a minute behind. Only the overload of a steady seed, or a limit, holds it up for that long. */
    private boolean fellBehind(Schedule.Recurring schedule, Instant missed) {
        int next = 0;
        while (task.runs.get(next).row.scheduledAt().isBefore(missed)) {
            next++;
        }
        Instant owed = schedule.next(task.runs.get(next - 1).row.scheduledAt());
        return Timeline.instant(task.runs.get(next).beganAt).isAfter(owed.plusSeconds(60));
    }

    /** After a crash a task goes back to its last stored result. If no node can run it now, it still owes what follows. */
    private boolean stillOwed(int timing, Instant instant) {
        TaskRow row = world.db.task(task.id);
        if (row == null || timing != task.last().timing() || row.state().lease().holder() != null) {
            return false;
        }
        Instant owed = SimTask.owed(row.state());
        return owed != null && !owed.isAfter(instant);
    }

    private boolean served(Instant instant, int attempts) {
        for (SimRun run : task.runs) {
            if (run.row.scheduledAt().equals(instant)
                    && (run.succeeded()
                            || ((run.fate == SimRun.Fate.FAILED || run.timedOut) && run.row.attempt() >= attempts))) {
                return true;
            }
        }
        return history.stream()
                .filter(run -> run.scheduledAt().equals(instant))
                .anyMatch(run -> switch (run.outcome()) {
                    case CANCELLED, SUSPENDED -> task.cancelled;
                    case TIMED_OUT -> run.attempt() >= attempts;
                    case LOST, STOPPED -> task.atMostOnce() || task.cancelled;
                    default -> false;
                });
    }

    private boolean hasResult(SimRun real) {
        return history.stream()
                .anyMatch(run -> run.startedAt().equals(real.row.startedAt()) && run.outcome() != Outcome.LOST);
    }

    private Stream<RunRow> missedRows(Instant instant) {
        return history.stream()
                .filter(run -> run.outcome() == Outcome.MISSED
                        && MissedInstants.parse(run.output()).covers(instant));
    }

    /** Nodes learn of the end of a pause a little late. */
    private boolean inPause(Instant instant) {
        SafetyChecks checks = world.checks;
        return checks.resumedAt > 0
                && (instant.isBefore(Timeline.instant(checks.resumedAt).plusSeconds(world.scenario.crashes() ? 15 : 5))
                        || world.exemptions.mayStillBePaused(instant))
                && instant.isAfter(Timeline.instant(checks.pausedAt));
    }

    /** A pause of the cluster also lets go what was still owed from before it. */
    private boolean letGoInPause(Instant instant) {
        return missedRows(instant).anyMatch(run -> inPause(run.startedAt()));
    }

    /** With no crash, and a node always up that can run it, only its own runs can make a task miss. */
    private boolean hasNoCauseToMiss(Definition d) {
        return !world.scenario.crashes()
                && task.behaviour.longest() <= 100
                && task.behaviour.failure() == 0
                && !task.atMostOnce()
                && !task.cancelled
                && !task.leftLocked
                && !task.refused
                && !world.limitWaits.everPaused(task)
                && !world.exemptions.mayMissInstants(task)
                && d.timeoutSeconds() == null
                && !task.behaviour.transactional();
    }
}
