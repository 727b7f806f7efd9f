package dev.baton.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.Enqueued;
import dev.baton.admin.BulkReport;
import dev.baton.admin.Catalog;
import dev.baton.admin.Edits;
import dev.baton.admin.NoSuchTaskException;
import dev.baton.admin.TaskDetail;
import dev.baton.handlers.BuiltIns;
import dev.baton.model.BulkAction;
import dev.baton.model.CommandRow.Action;
import dev.baton.model.Contexts;
import dev.baton.model.Draft;
import dev.baton.model.UserColumn;
import dev.baton.model.Words;
import dev.baton.protocol.ReplaceRule;
import dev.baton.store.admin.TaskFilter;
import dev.baton.store.admin.TaskRef;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code baton task}. */
@Command(name = "task", description = "Add, find, change and control tasks.", subcommands = BackfillCommand.class)
final class TaskCommands {
    @ParentCommand
    private @Nullable RootCommand root;

    Session session() {
        return requireNonNull(root).session;
    }

    private Terminal terminal() {
        return session().terminal;
    }

    @Command(description = "Add a task, and show when it will run.")
    void add(
            @Parameters(arity = "0..1", paramLabel = "NAME", description = "The same as --name.") @Nullable String name,
            @Mixin ColumnOptions columns,
            @Option(
                            names = "--replace",
                            description = "Replace the one-off that has this name. If it is running, it runs again.")
                    boolean replace,
            @Mixin JsonOption output) {
        Draft given = columns.draft(() -> ZoneOffset.UTC);
        if (name != null && given.name() != null) {
            throw new IllegalArgumentException("the name is given twice: '" + name + "' and --name");
        } else if (given.get(UserColumn.HANDLER) == null) {
            throw new IllegalArgumentException("--handler is missing: say what runs the task, such as shell or log");
        }
        Draft draft = traced(name == null ? given : given.with(UserColumn.NAME, name));
        Edits.check(draft);
        BuiltIns.checkPayload(draft);
        Edits edits = session().admin().edits();
        Enqueued task = replace ? edits.enqueueOrReplace(List.of(draft)).get(0) : new Enqueued(edits.add(draft), false);
        written(task.duplicate() ? "Replaced" : "Added", TaskRef.of(task.id()), output);
    }

    /** A job joins the caller's trace. A standing task would stay in it for ever. */
    private Draft traced(Draft task) {
        Map<String, String> trace = session().trace();
        if (trace.isEmpty() || !ReplaceRule.isOneOff(task.text(UserColumn.SCHEDULE))) {
            return task;
        }
        Map<String, String> own = Contexts.read(task.text(UserColumn.CONTEXT));
        return task.with(UserColumn.CONTEXT, Contexts.write(Contexts.merge(trace, own)));
    }

    @Command(
            description =
                    "Change the columns that are given, and no others. With a name, --flow says whose member it is.")
    void edit(
            @Mixin TaskArgument.NameOrId target,
            @Mixin ColumnOptions columns,
            @Option(
                            names = "--clear",
                            paramLabel = "COLUMN",
                            split = ",",
                            description = "Give a column its default again.")
                    @Nullable
                    List<String> cleared,
            @Mixin JsonOption output) {
        TaskRef task = target.in(target.name == null ? "" : columns.flow());
        Draft given = columns.draft(() -> session().admin().why().zone(task));
        Draft changes = target.name == null ? given : given.without(UserColumn.FLOW);
        for (String name : requireNonNullElse(cleared, List.<String>of())) {
            UserColumn column = ColumnOptions.named(name);
            if (changes.columns().contains(column)) {
                throw new IllegalArgumentException(Words.of(column) + " is given twice");
            }
            changes = changes.with(column, null);
        }
        if (changes.columns().contains(UserColumn.HANDLER) || changes.columns().contains(UserColumn.PAYLOAD)) {
            BuiltIns.checkPayload(
                    Draft.of(session().admin().catalog().detail(task).definition())
                            .with(changes));
        }
        written("Changed", TaskRef.of(session().admin().edits().edit(task, changes)), output);
    }

    private void written(String verb, TaskRef task, JsonOption output) {
        TaskDetail detail;
        try {
            detail = session().admin().catalog().detail(task);
        } catch (NoSuchTaskException e) {
            output.print(
                    terminal(),
                    Map.of("task", Map.of("id", requireNonNull(task.id()))),
                    () -> terminal().line(verb + " " + task + ", which has run already."));
            return;
        }
        output.print(terminal(), detail, () -> TaskViews.written(terminal(), verb, detail));
        // Only a stored calendar can make a task invalid that was accepted, since it may be added or changed later.
        if (detail.definition().calendarName() != null && detail.coming().isEmpty()) {
            terminal().note(session().admin().why().now(task).get(0).lines().get(0));
        }
    }

    @Command(description = "List tasks.")
    void list(
            @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "How their names start.") @Nullable
                    String prefix,
            @Option(names = "--handler", paramLabel = "HANDLER", description = "Only this handler's.") @Nullable
                    String handler,
            @Option(
                            names = "--state",
                            paramLabel = "STATE",
                            description =
                                    "active, paused, running, standing, waiting, ready, blocked, suspended or retired; or, in trouble:"
                                            + " invalid, failed, failing, dying, crashing, retrying, overdue or unrunnable.")
                    @Nullable
                    String state,
            @Option(
                            names = {"--holder", "--node"},
                            paramLabel = "NODE",
                            description = "Only those that this node holds.")
                    @Nullable
                    String holder,
            @Option(names = "--queue", paramLabel = "QUEUE", description = "Only this queue's.") @Nullable String queue,
            @Option(names = "--key", paramLabel = "KEY", description = "Only those with this queue_key.") @Nullable
                    String key,
            @Option(names = "--flow", paramLabel = "FLOW", description = "Only this flow's members.") @Nullable
                    String flow,
            @Option(
                            names = "--lacks",
                            paramLabel = "WHAT",
                            description =
                                    "Only those that cannot run for want of this, such as handler:shell or tag:gpu.")
                    @Nullable
                    String lacks,
            @Mixin SearchOption search,
            @Mixin PagingOptions paging,
            @Mixin JsonOption output) {
        TaskFilter filter = new TaskFilter(
                        prefix,
                        handler,
                        state == null ? null : Words.parse("--state", state, TaskFilter.State.class),
                        holder,
                        queue,
                        key,
                        flow)
                .lacking(lacks);
        paging.list(
                terminal(),
                (after, size) -> session().admin().catalog().search(filter, search.names(), after, size),
                tasks -> output.print(
                        terminal(),
                        tasks,
                        () -> TaskViews.tasks(terminal(), search.hinted(terminal(), prefix, tasks))));
    }

    @Command(description = "Show all about a task.")
    void show(@Mixin TaskArgument target, @Mixin JsonOption output) {
        TaskRef task = target.task();
        Catalog catalog = session().admin().catalog();
        TaskDetail detail = catalog.detail(task);
        output.print(terminal(), detail, () -> {
            TaskViews.detail(terminal(), detail);
            if (task.name() != null && detail.task().shards() > 1) {
                terminal().line("");
                TaskViews.tasks(terminal(), catalog.find(task));
            } else if (!detail.parts().isEmpty()) {
                terminal().line("");
                TaskViews.tasks(terminal(), detail.parts());
            }
        });
    }

    @Command(description = "Let no more runs start. Instants that pass are not made up.")
    int pause(@Mixin BulkOptions tasks, @Mixin JsonOption output) throws InterruptedException {
        return change(
                BulkAction.PAUSE,
                tasks,
                output,
                task -> session().admin().edits().setPaused(task, true));
    }

    @Command(description = "End a task's pause.")
    int resume(@Mixin BulkOptions tasks, @Mixin JsonOption output) throws InterruptedException {
        return change(
                BulkAction.RESUME,
                tasks,
                output,
                task -> session().admin().edits().setPaused(task, false));
    }

    @Command(description = "Delete a task, which stops its run. Its history stays.")
    int remove(@Mixin BulkOptions tasks, @Mixin JsonOption output) throws InterruptedException {
        return change(
                BulkAction.REMOVE,
                tasks,
                output,
                task -> session().admin().edits().remove(task));
    }

    /** @param changeOne returns how many rows the task has */
    private int change(BulkAction action, BulkOptions tasks, JsonOption output, ToIntFunction<TaskRef> changeOne)
            throws InterruptedException {
        if (!tasks.namesOne()) {
            return tasks.carryOut(session(), action, output);
        }
        TaskRef task = tasks.target.task();
        int rows = changeOne.applyAsInt(task);
        if (rows == 0) {
            throw new NoSuchTaskException(task);
        }
        String verb =
                Character.toUpperCase(action.done().charAt(0)) + action.done().substring(1);
        output.print(
                terminal(),
                new BulkReport(Words.of(action), false, rows, rows, 0, 0, 0, false, List.of()),
                () -> terminal().line(verb + " " + task + (rows > 1 ? ", all " + rows + " shards." : ".")));
        return Main.DONE;
    }

    @Command(description = "Run a task now, even if it is paused.")
    int run(
            @Mixin TaskArgument target,
            @Option(
                            names = "--at",
                            paramLabel = "TIME",
                            description =
                                    "Run it for this past instant of its schedule, or for the only one on this date. In the task's zone, unless it has its own.")
                    @Nullable
                    String time,
            @Mixin WaitOptions waiting)
            throws InterruptedException {
        TaskRef task = target.task();
        Instant instant = time == null
                ? null
                : session()
                        .admin()
                        .commands()
                        .instantMeant(task, time, session().admin().why().zone(task));
        return waiting.carryOut(session(), commands -> commands.submitFor(task, Action.RUN, instant));
    }

    @Command(description = "Stop the run that is under way, and end the task's backfill.")
    int cancel(@Mixin BulkOptions tasks, @Mixin WaitOptions waiting) throws InterruptedException {
        if (!tasks.namesOne()) {
            return tasks.carryOut(session(), BulkAction.CANCEL, waiting.output);
        }
        TaskRef task = tasks.target.task();
        return waiting.carryOut(session(), commands -> commands.submitFor(task, Action.CANCEL, null));
    }

    @Command(description = "Try a failed task afresh, or all that match.")
    int retry(@Mixin BulkOptions tasks, @Mixin WaitOptions waiting) throws InterruptedException {
        if (!tasks.namesOne()) {
            return tasks.carryOut(session(), BulkAction.RETRY, waiting.output);
        }
        TaskRef task = tasks.target.task();
        return waiting.carryOut(session(), commands -> commands.submitFor(task, Action.RETRY, null));
    }
}
