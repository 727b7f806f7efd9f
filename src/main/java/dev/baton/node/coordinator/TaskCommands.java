package dev.baton.node.coordinator;

import dev.baton.flow.RunFlow;
import dev.baton.model.Budget;
import dev.baton.model.CommandRow;
import dev.baton.model.Definition;
import dev.baton.model.QualifiedName;
import dev.baton.model.TaskRow;
import dev.baton.model.WaitRow;
import dev.baton.node.base.DbClock;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.node.write.WriteBatch;
import dev.baton.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out run, cancel, retry and backfill, many in one transaction, by writing the requests on the tasks' rows. */
public record TaskCommands(Budget budget, Store store, DbClock clock, ClaimKeeper claims) {
    /**
     * How far a transaction came.
     *
     * @param next the first command that it had no room to finish, if any
     */
    record Served(boolean progressed, @Nullable CommandRow next) {}

    /** A command, and the ids of the rows that it has yet to see to, in ascending order. */
    private record Target(CommandRow command, List<Long> ids) {}

    /** The commands are in order of id. One with an unknown action fails here. */
    Served serve(CoordinatorTerm term, List<CommandRow> commands, CommandPass pass) {
        List<Target> targets = targets(new PartCommands(store, term.view()).withParts(rowsOf(commands)));
        if (targets.stream().allMatch(target -> pass.isHeld(target.ids(), target.command()))) {
            targets.forEach(target -> pass.holdBehind(target.ids(), target.command()));
            return new Served(false, null);
        }
        return term.write(batch -> new Batch(term, batch, pass).serve(targets))
                .orElse(new Served(false, commands.get(0)));
    }

    /** The oldest pending command on the task of each of these commands, and on each node. */
    List<CommandRow> firstOnSameTargets(List<CommandRow> commands) {
        // An earlier command may give the same task by its name, or by the id of any of its shards.
        Set<Long> ids = commands.stream()
                .map(CommandRow::taskId)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(HashSet::new));
        Set<String> names = names(Stream.concat(
                commands.stream().map(CommandRow::task),
                store.tasks().read(ids).stream()
                        .map(TaskRow::definition)
                        .filter(task -> !task.member())
                        .map(Definition::name)));
        store.tasks().named(names).values().forEach(ids::addAll);
        return store.commands().firstFor(names, ids, budget.batch());
    }

    private static Set<String> names(Stream<@Nullable String> given) {
        return given.filter(Objects::nonNull)
                .flatMap(name -> Stream.of(name, name.strip()))
                .collect(Collectors.toSet());
    }

    private static List<Target> targets(Map<CommandRow, List<Long>> rows) {
        List<Target> targets = new ArrayList<>();
        rows.forEach((command, ids) -> targets.add(new Target(
                command,
                ids.stream()
                        .sorted()
                        .skip(Math.max(0, command.progress().marked()))
                        .toList())));
        return targets;
    }

    /** The ids of the rows that each command names, in the order of the commands. */
    Map<CommandRow, List<Long>> rowsOf(List<CommandRow> commands) {
        Set<String> names = names(
                commands.stream().filter(command -> command.taskId() == null).map(CommandRow::task));
        Map<String, List<Long>> named = new HashMap<>();
        if (!names.isEmpty()) {
            // The server takes a name with trailing spaces for the same name.
            store.tasks().named(names).forEach((name, ids) -> named.put(name.stripTrailing(), ids));
        }
        Map<CommandRow, List<Long>> rows = new LinkedHashMap<>();
        for (CommandRow command : commands) {
            String name = command.task();
            List<Long> ids = command.taskId() != null
                    ? List.of(command.taskId())
                    : name == null
                            ? List.of()
                            : named.getOrDefault(name.stripTrailing(), named.getOrDefault(name.strip(), List.of()));
            rows.put(command, ids);
        }
        return rows;
    }

    /** One transaction. Each command sees the rows as the commands before it have left them. */
    private final class Batch {
        private final CoordinatorTerm term;
        private final WriteBatch batch;
        private final CommandPass pass;
        private final Instant now = clock.now();
        private final Map<Long, TaskRow> rows = new HashMap<>();
        private final Set<Long> claimed = new HashSet<>();
        private final Set<Long> lockedByOthers = new HashSet<>();

        /** The backfills in the rows whose commands have not ended. */
        private final Set<Long> openBackfills = new HashSet<>();

        private final Map<Long, List<WaitRow>> awaits = new HashMap<>();

        Batch(CoordinatorTerm term, WriteBatch batch, CommandPass pass) {
            this.term = term;
            this.batch = batch;
            this.pass = pass;
        }

        Served serve(List<Target> targets) {
            Set<CommandRow> unchanged =
                    term.lockUnchanged(targets.stream().map(Target::command).toList());
            Set<Long> wanted = new LinkedHashSet<>();
            for (Target target : targets) {
                if (wanted.size() < budget.batch() && !pass.isHeld(target.ids(), target.command())) {
                    wanted.addAll(target.ids());
                }
            }
            List<TaskRow> locked = lock(wanted);
            Map<CommandRow, CommandRow.Progress> progressed = new LinkedHashMap<>();
            CommandRow next = null;
            List<Long> backfills = TaskRequest.backfills(locked);
            if (!backfills.isEmpty()) {
                openBackfills.addAll(store.commands().stillOpen(backfills));
            }
            readAwaits(targets);
            for (Target target : targets) {
                boolean fits = wanted.containsAll(target.ids()) && Collections.disjoint(batch.putOff(), target.ids());
                if (pass.isHeld(target.ids(), target.command())) {
                    pass.holdBehind(target.ids(), target.command());
                } else if (!unchanged.contains(target.command())
                        || !Collections.disjoint(lockedByOthers, target.ids())) {
                    pass.hold(target.ids());
                } else if (fits || target.ids().get(0).equals(wanted.iterator().next())) {
                    // A task with more shards than there is room for takes its command in parts.
                    CommandRow.Progress progress = carryOut(target);
                    if (progress != null) {
                        progressed.put(target.command(), progress);
                    }
                    if (progress != null && progress.status() == CommandRow.Status.DONE) {
                        cancelWaiting(target, targets, unchanged, progressed);
                    } else if (progress != null && progress.status() == CommandRow.Status.RUNNING) {
                        openBackfills.add(target.command().id());
                    } else if (progress != null && progress.finishedAt() == null && progress.result() == null) {
                        next = target.command();
                        break;
                    }
                    if (pass.firstsOnly) {
                        pass.hold(target.ids());
                    }
                } else {
                    next = target.command();
                    break;
                }
            }
            locked.forEach(row ->
                    batch.change(row.state(), rows.getOrDefault(row.id(), row).state()));
            term.save(batch, progressed);
            return new Served(!progressed.isEmpty(), next);
        }

        private void readAwaits(List<Target> targets) {
            List<Long> ids = targets.stream()
                    .filter(target -> target.command().is(CommandRow.Action.CANCEL))
                    .flatMap(target -> target.ids().stream())
                    .filter(rows::containsKey)
                    .distinct()
                    .toList();
            if (!ids.isEmpty()) {
                awaits.putAll(store.waits().ofTasks(ids).stream().collect(Collectors.groupingBy(WaitRow::taskId)));
            }
        }

        /** A {@code cancel} also ends the earlier backfills of its rows that are waiting for their turn. */
        private void cancelWaiting(
                Target done,
                List<Target> targets,
                Set<CommandRow> locked,
                Map<CommandRow, CommandRow.Progress> progressed) {
            if (!done.command().is(CommandRow.Action.CANCEL)) {
                return;
            }
            Set<Long> ids = new HashSet<>(done.ids());
            for (Target target : targets.subList(0, targets.indexOf(done))) {
                CommandRow command = target.command();
                if (command.is(CommandRow.Action.BACKFILL)
                        && locked.contains(command)
                        && progressed.getOrDefault(command, command.progress()).status() == CommandRow.Status.PENDING
                        && ids.containsAll(target.ids())) {
                    progressed.put(
                            command,
                            CoordinatorTerm.finished(
                                    command, CommandRow.Status.FAILED, "it was cancelled before it began", now));
                }
            }
        }

        private List<TaskRow> lock(Set<Long> ids) {
            List<TaskRow> locked = batch.lock(List.copyOf(ids));
            locked.forEach(row -> rows.put(row.id(), row));
            claimed.addAll(rows.keySet());
            claims.unclaimed(locked).forEach(row -> claimed.remove(row.id()));
            store.tasks()
                    .read(ids.stream()
                            .filter(id ->
                                    !rows.containsKey(id) && !batch.putOff().contains(id))
                            .toList())
                    .forEach(row -> lockedByOthers.add(row.id()));
            return locked;
        }

        /** Null if it has to wait, and has nothing new to say. */
        private CommandRow.@Nullable Progress carryOut(Target target) {
            CommandRow command = target.command();
            List<Long> ids = target.ids();
            List<TaskRow> part =
                    ids.stream().map(rows::get).filter(Objects::nonNull).toList();
            List<Long> rest = ids.stream().filter(batch.putOff()::contains).toList();
            try {
                var request = new TaskRequest(
                        command,
                        command.parsedAction(),
                        !Collections.disjoint(claimed, ids),
                        openBackfills,
                        awaits,
                        now);
                boolean begun = command.progress().marked() > 0;
                List<TaskRow> all = begun
                        ? part
                        : Stream.concat(part.stream(), store.tasks().read(rest).stream())
                                .toList();
                var everyNode = new PartCommands(store, term.view());
                if (request.waits(all)
                        || request.meetsLockedFlow(batch, part)
                        || (!begun && everyNode.waitsForParts(command, all))) {
                    pass.holdItsLike(ids, command);
                    return request.waiting();
                }
                if (!begun) {
                    all = everyNode.addressed(command, all);
                    request.check(existing(command, all), TaskCommands.this::hasFlow);
                }
                CommandRow.Progress outcome = request.outcome(all, ids.size());
                List<TaskRow> addressed =
                        part.stream().filter(Set.copyOf(all)::contains).toList();
                addressed.forEach(row -> request.addEffects(batch, row));
                boolean hasParts = all.stream().anyMatch(row -> row.definition().part() != null);
                addressed.stream()
                        .map(row -> request.applyTo(row, hasParts))
                        .toList()
                        .forEach(row -> rows.put(row.id(), row));
                if (rest.isEmpty()) {
                    return outcome;
                }
                long seenTo = command.progress().marked() + ids.size() - rest.size();
                return new CommandRow.Progress(
                        command.progress().status(), null, Set.of(), seenTo, CommandRow.Limit.NONE, null, null);
            } catch (IllegalArgumentException e) {
                return CoordinatorTerm.finished(command, CommandRow.Status.FAILED, String.valueOf(e.getMessage()), now);
            }
        }
    }

    private boolean hasFlow(TaskRow task, Instant instant) {
        String flow = RunFlow.own(task.definition(), task.id(), instant);
        return !store.results()
                .read(List.of(new QualifiedName(flow, RunFlow.RUN)))
                .isEmpty();
    }

    private static List<TaskRow> existing(CommandRow command, List<TaskRow> rows) {
        if (command.taskId() == null && command.task() == null) {
            throw new IllegalArgumentException(command.action().strip() + " needs a task or a task_id");
        }
        if (rows.isEmpty()) {
            throw new IllegalArgumentException("there is no task "
                    + (command.taskId() == null ? "named '" + command.task() + "'" : "with id " + command.taskId()));
        }
        return rows;
    }
}
