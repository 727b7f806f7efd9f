package dev.baton.admin;

import dev.baton.BatonException;
import dev.baton.model.CommandRow;
import dev.baton.model.CommandRow.Action;
import dev.baton.model.Names;
import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.model.Words;
import dev.baton.protocol.BackfillRange;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.RequestedInstants;
import dev.baton.protocol.Wakes;
import dev.baton.schedule.Durations;
import dev.baton.schedule.Instants;
import dev.baton.schedule.TypedTime;
import dev.baton.store.admin.ClusterQueries;
import dev.baton.store.admin.TaskQueries;
import dev.baton.store.admin.TaskRef;
import dev.baton.store.mysql.Database;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Submits commands to the coordinator, and follows their progress. Each submit method returns the command's id. */
public record Commands(Database database, ClusterQueries cluster) {
    private static final Duration POLL = Duration.ofMillis(100);

    /**
     * A row of {@code baton_commands}.
     *
     * @param status {@code pending}, {@code running}, {@code done} or {@code failed}
     * @param marked how many tasks it has sent on their way; or how many instants a backfill has finished;
     *     or how many tasks a bulk action has changed
     */
    public record Report(
            long id,
            String action,
            @Nullable String node,
            @Nullable Integer amount,
            @Nullable String task,
            @Nullable Long taskId,
            @Nullable Instant instant,
            @Nullable Instant until,
            String status,
            long marked,
            @Nullable String result) {
        static Report of(CommandRow row) {
            return of(row, row.progress());
        }

        private static Report of(CommandRow row, CommandRow.Progress progress) {
            return new Report(
                    row.id(),
                    row.action(),
                    row.node(),
                    row.amount(),
                    row.task(),
                    row.taskId(),
                    row.instant(),
                    row.until(),
                    Words.of(
                            progress.status() == CommandRow.Status.WORKING
                                    ? CommandRow.Status.RUNNING
                                    : progress.status()),
                    progress.marked(),
                    progress.result());
        }

        public boolean done() {
            return status.equals(Words.of(CommandRow.Status.DONE));
        }

        public boolean failed() {
            return status.equals(Words.of(CommandRow.Status.FAILED));
        }
    }

    /** Submits {@code rebalance}, {@code shed}, {@code steal}, {@code drain} or {@code resume}. */
    public long submit(Action action, @Nullable String node, @Nullable Integer amount) {
        return cluster.submit(action, node == null ? null : Names.checked("node", node), amount, null, null, null);
    }

    /**
     * Submits {@code run}, {@code cancel} or {@code retry}.
     *
     * @param instant the past instant to run again, which must be {@linkplain RequestedInstants one of the task's}
     */
    public long submitFor(TaskRef task, Action action, @Nullable Instant instant) {
        List<TaskRow> rows = rows(task);
        if (instant != null
                && (instant.isBefore(Instant.EPOCH)
                        || instant.isAfter(database.survey().now()))) {
            throw new IllegalArgumentException("the instant to run again must be from 1970 to now, not " + instant);
        }
        if (instant != null) {
            rows.forEach(row -> RequestedInstants.check(row, instant.truncatedTo(ChronoUnit.MICROS)));
        }
        if (task.flow().isEmpty()) {
            return cluster.submit(action, null, null, task, instant, null);
        }
        long last = 0;
        for (TaskRow shard : concerned(rows, action)) {
            last = cluster.submit(action, null, null, TaskRef.of(shard.id()), instant, null);
        }
        return last;
    }

    /** A name in a command is a plain task's, so a member gets one for each shard. If none suits, the first is told why not. */
    private static List<TaskRow> concerned(List<TaskRow> shards, Action action) {
        List<TaskRow> suited = shards.stream()
                .filter(row -> action == Action.CANCEL
                        ? row.state().activity().runningSince() != null || Wakes.suspendedUntil(row.state()) != null
                        : (action == Action.RETRY) == (row.state().review().state() == Review.State.FAILED))
                .toList();
        return suited.isEmpty() ? shards.subList(0, 1) : suited;
    }

    /** The instants that a backfill would run. Throws an IllegalArgumentException if it would be refused. */
    public List<Instant> planBackfill(TaskRef task, BackfillRange range) {
        return range.instants(rows(task).get(0).definition(), database.survey().now());
    }

    /** Submits {@code backfill}. */
    public long submitBackfill(TaskRef task, BackfillRange range) {
        List<Instant> instants = planBackfill(task, range);
        String refusal = BackfillRange.whyNoneCanBegin(database.survey());
        if (refusal != null) {
            throw new BatonException(refusal);
        }
        // The range's own ends may be finer than the table's times, or beyond them.
        return cluster.submit(Action.BACKFILL, null, null, task, instants.get(0), instants.get(instants.size() - 1));
    }

    /** The range that a person means by two times. A date alone is that whole day; or, for today, the day so far. */
    public BackfillRange rangeMeant(String from, String to, ZoneId zone) {
        Instant first = Instants.parse(from, zone);
        TypedTime end = Instants.typed(to, zone);
        Instant now = database.survey().now();
        return new BackfillRange(first, end.contains(now) && !first.isAfter(now) ? now : end.last());
    }

    /** The instant of a task that a person means by a time, such as a date alone. */
    public Instant instantMeant(TaskRef task, String time, ZoneId zone) {
        TaskRow row = rows(task).get(0);
        TypedTime typed = Instants.typed(time, zone);
        return typed.day() == null && RequestedInstants.hasFailed(row, typed.first())
                ? typed.first()
                : RequestedInstants.meant(row.definition(), typed);
    }

    private List<TaskRow> rows(TaskRef task) {
        TaskQueries tasks = new TaskQueries(database);
        List<TaskRow> rows = tasks.find(task);
        if (rows.isEmpty()) {
            throw new NoSuchTaskException(task, tasks);
        }
        return rows;
    }

    /** Whether a command that is submitted now has somebody to carry it out. */
    public boolean anyNodeUp() {
        return !new LiveNodes(database.survey()).up().isEmpty();
    }

    public Report report(long id) {
        CommandRow row = cluster.command(id);
        if (row == null) {
            throw new BatonException("there is no command " + id);
        }
        return row.progress().status() == CommandRow.Status.WORKING
                ? Report.of(
                        row,
                        BackgroundBulk.shown(row.progress(), database.survey().now()))
                : Report.of(row);
    }

    /**
     * Waits until a command is done or has failed. Throws if no node is up or the time runs out; the command stays.
     *
     * @param progress is told of each change before the end
     */
    public Report await(long id, Duration timeout, Consumer<Report> progress) throws InterruptedException {
        long start = System.nanoTime();
        Report last = null;
        for (int polls = 0; ; polls++) {
            // Asked first: a node may finish the command and then stop.
            boolean abandoned = polls % 10 == 0 && !anyNodeUp();
            Report report = report(id);
            if (report.done() || report.failed()) {
                return report;
            } else if (abandoned) {
                throw new BatonException(
                        "no node is up; command " + id + " stays " + report.status() + " until one is");
            } else if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) >= 0) {
                throw new BatonException("command " + id + " is still " + report.status() + " after "
                        + Durations.format(timeout) + ", and goes on");
            } else if (!report.equals(last)) {
                progress.accept(report);
            }
            last = report;
            Thread.sleep(POLL.toMillis());
        }
    }

    /** What {@code rebalance} would do now. */
    public RebalancePlan planRebalance() {
        return RebalancePlan.of(ClusterView.of(database.survey()));
    }
}
