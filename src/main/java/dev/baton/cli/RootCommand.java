package dev.baton.cli;

import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.Task;
import dev.baton.admin.Admin;
import dev.baton.admin.Explanation;
import dev.baton.admin.RebalancePlan;
import dev.baton.admin.Status;
import dev.baton.admin.Why;
import dev.baton.model.CommandRow.Action;
import dev.baton.model.Definition;
import dev.baton.model.Draft;
import dev.baton.model.Event;
import dev.baton.model.Names;
import dev.baton.model.Outcome;
import dev.baton.model.UserColumn;
import dev.baton.model.Words;
import dev.baton.model.WorkCalendar;
import dev.baton.schedule.Instants;
import dev.baton.schedule.Schedule;
import dev.baton.schedule.Zones;
import dev.baton.store.admin.TaskRef;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The commands at the top level. */
@Command(
        name = "baton",
        description = "A task scheduler that needs nothing but MySQL.",
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        subcommands = {
            NodeCommand.class,
            DashboardCommand.class,
            TaskCommands.class,
            FailuresCommand.class,
            ReplayCommand.class,
            LogsCommand.class,
            SetCommands.Apply.class,
            SetCommands.Export.class,
            ImportCommands.class,
            FlowCommands.class,
            QueueCommands.class,
            LimitCommands.class,
            CalendarCommands.class,
            AlertCommands.class,
            RecoverCommand.class,
            ClusterCommands.class
        })
final class RootCommand {
    private static final int MOST_INSTANTS = 100_000;

    @Mixin
    final Session session;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 110,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            order = 111,
            description = "Show the version.")
    boolean version;

    @CommandLine.Spec
    @Nullable
    CommandSpec spec;

    private final Terminal terminal;

    RootCommand(Session session) {
        this.session = session;
        this.terminal = session.terminal;
    }

    @Command(description = "Create or update Baton's tables.")
    void migrate() {
        int applied = session.database().migrate();
        terminal.line(
                applied == 0 ? "The tables are up to date." : "Applied " + Words.count(applied, "migration") + ".");
    }

    @Command(description = "Show the nodes, their loads, and what needs attention.")
    void status(
            @Option(names = "--watch", description = "Show it again every second.") boolean watch,
            @Mixin JsonOption output)
            throws InterruptedException {
        Admin admin = session.admin();
        while (true) {
            try {
                Status status = admin.status(!watch);
                output.print(terminal, status, () -> {
                    if (watch) {
                        terminal.clear();
                    }
                    StatusView.print(terminal, status);
                });
            } catch (BatonException e) {
                if (!watch) {
                    throw e;
                }
                terminal.error(String.valueOf(e.getMessage()));
            }
            // An error here means that the reader of a pipe has gone.
            if (!watch || terminal.out().checkError()) {
                return;
            }
            Thread.sleep(1000);
        }
    }

    @Command(description = "Give every node its exact share now.")
    int rebalance(
            @Option(names = "--dry-run", description = "Only show the plan.") boolean dryRun, @Mixin WaitOptions wait)
            throws InterruptedException {
        if (dryRun) {
            RebalancePlan plan = session.admin().commands().planRebalance();
            wait.output.print(terminal, plan, () -> StatusView.print(terminal, plan));
            return Main.DONE;
        }
        return wait.carryOut(session, commands -> commands.submit(Action.REBALANCE, null, null));
    }

    @Command(description = "Have a node work at less capacity for a while.")
    int shed(
            @Parameters(paramLabel = "NODE") String node,
            @Option(names = "--amount", paramLabel = "PERCENT", description = "How much less, 1 to 100. Default: 50.")
                    @Nullable
                    Integer amount,
            @Mixin WaitOptions wait)
            throws InterruptedException {
        if (amount != null && (amount < 1 || amount > 100)) {
            throw new IllegalArgumentException("--amount: " + amount + " must be from 1 to 100");
        }
        return wait.carryOut(session, commands -> commands.submit(Action.SHED, node, amount));
    }

    @Command(description = "Have a node, or the lightest, fill up to the level now.")
    int steal(
            @Parameters(paramLabel = "NODE", arity = "0..1") @Nullable String node,
            @Option(names = "--amount", paramLabel = "N", description = "How many of the lightest nodes. Default: 1.")
                    @Nullable
                    Integer amount,
            @Mixin WaitOptions wait)
            throws InterruptedException {
        if (amount != null && (node != null || amount < 1)) {
            throw new IllegalArgumentException("--amount: it is 1 or more, and stands in place of a node");
        }
        return wait.carryOut(session, commands -> commands.submit(Action.STEAL, node, amount));
    }

    @Command(description = "Have a node hand over its tasks and take nothing new.")
    int drain(@Parameters(paramLabel = "NODE") String node, @Mixin WaitOptions wait) throws InterruptedException {
        return wait.carryOut(session, commands -> commands.submit(Action.DRAIN, node, null));
    }

    @Command(description = "End a node's shed or drain.")
    int resume(@Parameters(paramLabel = "NODE") String node, @Mixin WaitOptions wait) throws InterruptedException {
        return wait.carryOut(session, commands -> commands.submit(Action.RESUME, node, null));
    }

    @Command(description = "List runs, newest first.")
    void runs(
            @Mixin TaskArgument taskArgument,
            @Option(
                            names = "--outcome",
                            paramLabel = "OUTCOME",
                            description =
                                    "running, succeeded, failed, timed_out, cancelled, stopped, lost, missed or suspended.")
                    @Nullable
                    String outcome,
            @Option(names = "--node", paramLabel = "NODE", description = "Only this node's.") @Nullable String node,
            @Option(names = "--output", description = "Print each run's whole output.") boolean whole,
            @Option(names = "--payload", description = "Print the payload that each run has kept.") boolean payloads,
            @Mixin PagingOptions paging,
            @Mixin JsonOption output) {
        Outcome ended = outcome == null ? null : Words.parse("--outcome", outcome, Outcome.class);
        TaskRef task = taskArgument.taskOrNull();
        paging.list(
                terminal,
                (after, size) -> session.admin()
                        .history()
                        .ofFlow(taskArgument.flow)
                        .runs(task, ended, node, after, size)
                        .map(run -> payloads && run.lacksPayload()
                                ? session.admin().replays().run(run.id())
                                : run),
                runs -> output.print(terminal, runs, () -> {
                    if (payloads) {
                        PayloadViews.print(terminal, runs, whole);
                    } else {
                        TaskViews.runs(terminal, runs, whole);
                    }
                }));
    }

    @Command(description = "List moves, edits, elections and commands, newest first.")
    void events(
            @Mixin TaskArgument taskArgument,
            @Option(
                            names = "--kind",
                            paramLabel = "KIND",
                            split = ",",
                            description = "Such as move, edit, election or death.")
                    @Nullable
                    List<String> kinds,
            @Option(names = "--node", paramLabel = "NODE", description = "Only those about this node.") @Nullable
                    String node,
            @Mixin PagingOptions paging,
            @Mixin JsonOption output) {
        Set<Event.Kind> wanted = kinds == null
                ? Set.of()
                : kinds.stream()
                        .map(kind -> Words.parse("--kind", kind, Event.Kind.class))
                        .collect(Collectors.toSet());
        TaskRef task = taskArgument.taskOrNull();
        paging.list(
                terminal,
                (after, size) ->
                        session.admin().history().ofFlow(taskArgument.flow).events(task, wanted, node, after, size),
                events -> output.print(terminal, events, () -> TaskViews.events(terminal, events)));
    }

    @Command(description = "Say where a task is and why, or why it is not running.")
    void why(
            @Mixin TaskArgument taskArgument,
            @Option(
                            names = "--at",
                            paramLabel = "TIME",
                            description = "Say what became of this instant. In the task's zone, unless it has its own.")
                    @Nullable
                    String time,
            @Mixin JsonOption output) {
        TaskRef task = taskArgument.task();
        Why why = session.admin().why();
        List<Explanation> answers = time == null ? why.now(task) : why.at(task, time);
        output.print(terminal, answers, () -> TaskViews.explanations(terminal, answers));
    }

    @Command(description = "Print the coming instants of a schedule. Needs no database, except for a stored calendar.")
    void next(
            @Parameters(
                            paramLabel = "EXPR",
                            arity = "1..*",
                            description = "A schedule; quote it, or the shell expands its stars.")
                    List<String> words,
            @Option(names = "--zone", paramLabel = "ZONE", description = "Default: UTC.") @Nullable String zone,
            @Option(
                            names = "--calendar",
                            paramLabel = "CALENDAR",
                            description = "Keep to its working days: weekdays, or a stored one.")
                    @Nullable
                    String calendar,
            @Option(
                            names = "--roll",
                            paramLabel = "RULE",
                            description = "For an instant on a day off: skip (default), next or previous.")
                    @Nullable
                    String roll,
            @Option(names = "--after", paramLabel = "INSTANT", description = "Default: now.") @Nullable String after,
            @Option(names = "--count", paramLabel = "N", defaultValue = "5", description = "Default: 5.") Integer count,
            @Mixin JsonOption output) {
        if (count < 1 || count > MOST_INSTANTS) {
            throw new IllegalArgumentException("--count: " + count + " must be from 1 to " + MOST_INSTANTS);
        }
        ZoneId where = Zones.parse(zone);
        Instant from = after == null ? Instant.now().truncatedTo(ChronoUnit.SECONDS) : Instants.parse(after, where);
        Schedule schedule = Schedule.of(withCalendar(Draft.EMPTY
                .with(UserColumn.SCHEDULE, String.join(" ", words))
                .with(UserColumn.ZONE, zone)
                .with(UserColumn.CALENDAR, calendar)
                .with(UserColumn.ROLL, roll)
                .definition(from)));
        List<Instant> instants = schedule.coming(from, count);
        output.print(
                terminal,
                instants,
                () -> instants.forEach(instant -> terminal.line(TaskViews.instant(instant, where))));
        if (instants.isEmpty()) {
            terminal.note(
                    schedule instanceof Schedule.Always
                            ? "A service has no instants: it always runs."
                            : schedule instanceof Schedule.Manual
                                    ? "A manual task has no instants: it runs only when it is told to."
                                    : "It has no instant after " + from + ".");
        }
    }

    private Definition withCalendar(Definition task) {
        String name = task.calendarName();
        if (name == null && task.word(UserColumn.ROLL, Task.Roll.class) != Task.Roll.SKIP) {
            throw new IllegalArgumentException("--roll: it needs a --calendar, such as " + WorkCalendar.BUILT_IN);
        }
        if (name == null || name.equals(WorkCalendar.BUILT_IN)) {
            return task;
        }
        WorkCalendar stored = session.admin().calendars().find(Names.checked("calendar", name));
        return stored == null ? task : task.withCalendarFrom(Map.of(name, stored));
    }

    @Command(description = "Print a completion script for bash or zsh: source <(baton completion)")
    void completion(
            @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh; one script serves both.")
                    @Nullable
                    String shell) {
        if (shell != null && !Set.of("bash", "zsh").contains(Names.key(shell))) {
            throw new IllegalArgumentException("there is completion for bash and zsh, not for '" + shell + "'");
        }
        terminal.out().print(AutoComplete.bash("baton", requireNonNull(spec).commandLine()));
    }
}
