package dev.baton.admin;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.model.Declarer;
import dev.baton.model.Draft;
import dev.baton.model.LimitRow;
import dev.baton.model.Survey;
import dev.baton.model.TaskSet;
import dev.baton.protocol.Declaration;
import dev.baton.protocol.Renames;
import dev.baton.protocol.SetPlan;
import dev.baton.protocol.SetPlan.Action;
import dev.baton.store.admin.SetQueries;
import dev.baton.store.admin.SetWrites;
import dev.baton.store.admin.TaskWrites;
import dev.baton.store.mysql.Database;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies sets of tasks, all or none. Their tasks and limits must have been checked. */
public record Sets(Database database) {
    /** What {@link #apply} would do. */
    public SetPlan plan(List<TaskSet> sets) {
        return plan(database, sets, Declarer.FILE);
    }

    private static SetPlan plan(Database database, List<TaskSet> sets, Declarer declarer) {
        SetPlan plan = new SetPlan(sets, declarer, new SetQueries(database).storedFor(sets));
        List<SetPlan.TaskChange> retired = plan.tasks(Action.RETIRED);
        if (!retired.isEmpty()) {
            Survey survey = database.survey();
            new LiveNodes(survey)
                    .up().stream().filter(survey::isOld).findFirst().ifPresent(old -> {
                        throw new BatonException("the task '" + retired.get(0).name()
                                + "' cannot be retired while the node " + old.name()
                                + " is of release 0.1.0; upgrade that node first, or remove the task");
                    });
        }
        return plan;
    }

    /** Applies the sets of a file, and returns what it did. */
    public SetPlan apply(List<TaskSet> sets) {
        SetPlan seen = plan(sets);
        if (seen.writesNothing()) {
            return seen;
        }
        letInstantPass(seen);
        return new SetWrites(database).inTransaction(joined -> {
            sets.stream()
                    .map(TaskSet::name)
                    .filter(Objects::nonNull)
                    .sorted()
                    .forEach(name -> new SetWrites(joined).lock(name, Declarer.FILE.name()));
            return write(joined, plan(joined, sets, Declarer.FILE));
        });
    }

    /**
     * Puts an application's tasks in force, and returns what it did; or null, having changed nothing, if it does not win.
     *
     * @param wins is asked about the declaration in force, which is null if there is none
     * @param beside what else to write in the same transaction
     */
    public @Nullable SetPlan declare(
            Declaration own, List<Draft> tasks, Predicate<Declaration.@Nullable InForce> wins, Consumer<Admin> beside) {
        List<TaskSet> sets = List.of(new TaskSet(own.set(), tasks, List.of()));
        Map<String, Declaration.InForce> seen = declarations().inForce(own.set());
        if (!wins.test(seen.get(own.declarer()))) {
            return null;
        }
        letInstantPass(plan(database, sets, own.among(seen)));
        return declarations().<@Nullable SetPlan>inTransaction(joined -> {
            SetWrites writes = new SetWrites(joined);
            writes.lock(own.set(), own.declarer());
            Map<String, Declaration.InForce> inForce = writes.inForce(own.set());
            if (!wins.test(inForce.get(own.declarer()))) {
                return null;
            }
            SetPlan plan = write(joined, plan(joined, sets, own.among(inForce)));
            beside.accept(new Admin(joined));
            writes.putInForce(plan.tasks(Action.OUTDATED).isEmpty() ? own : own.unfinished());
            return plan;
        });
    }

    /** Says that an instance with this declaration is running. Returns false if it is not the one in force. */
    public boolean confirm(Declaration own) {
        return declarations().confirm(own);
    }

    public Declaration.@Nullable InForce inForce(Declaration own) {
        return declarations().inForce(own.set()).get(own.declarer());
    }

    /** Says that an instance with this declaration has stopped. */
    public void leave(Declaration own) {
        declarations().leave(own);
    }

    private SetWrites declarations() {
        return new SetWrites(database);
    }

    private static void letInstantPass(SetPlan plan) {
        long until = System.nanoTime() + new Renames(plan).pause().toNanos();
        while (until - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(until - System.nanoTime());
        }
    }

    private static SetPlan write(Database joined, SetPlan plan) {
        SetWrites writes = new SetWrites(joined);
        Renames renames = new Renames(plan);
        writes.saveItems(plan);
        plan.limits().forEach(limit -> write(new Admin(joined).limits(), limit));
        writes.add(plan.tasks(Action.ADDED).stream()
                .map(task -> renames.heldBack(requireNonNull(task.wanted())))
                .toList());
        List<SetPlan.TaskChange> changed = plan.tasks().stream()
                .filter(task -> task.action() == Action.CHANGED || task.action() == Action.RESTORED)
                .toList();
        // First, so that put does not refuse a lower revision that has been found to win.
        writes.setRevisions(changed);
        writes.edit(changed.stream().filter(SetPlan.TaskChange::isEdit).toList());
        for (SetPlan.TaskChange task : changed) {
            Draft wanted = requireNonNull(task.wanted());
            if (!task.isEdit()) {
                new TaskWrites(joined).put(task.action() == Action.RESTORED ? renames.heldBack(wanted) : wanted);
            }
        }
        for (SetPlan.TaskChange task : plan.joining()) {
            Instant owed = renames.owed(requireNonNull(task.wanted()));
            if (owed != null) {
                writes.requestRun(requireNonNull(task.wanted()), owed);
            }
        }
        writes.retire(plan.tasks(Action.RETIRED).stream()
                .flatMap(task -> task.stored().stream())
                .toList());
        return plan;
    }

    /** As for a task, a pause counts only when the limit is new. */
    private static void write(LimitEdits limits, SetPlan.LimitChange limit) {
        LimitRow wanted = limit.wanted();
        if (wanted == null) {
            LimitRow stored = requireNonNull(limit.stored());
            limits.remove(stored.queue(), stored.key());
        } else if (limit.action() != Action.UNCHANGED) {
            boolean pauses = limit.action() == Action.ADDED && wanted.paused();
            if (pauses) {
                limits.pause(wanted.queue(), wanted.key());
            }
            if (pauses && wanted.setsNothing()) {
                return;
            }
            limits.set(
                    wanted.queue(),
                    wanted.key(),
                    LimitChange.NOTHING
                            .concurrency(wanted.concurrency())
                            .rate(wanted.rate())
                            .ordered(wanted.ordered()));
        }
    }
}
