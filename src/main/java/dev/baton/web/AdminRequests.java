package dev.baton.web;

import static dev.baton.web.RequestRefusedException.onRefusal;
import static java.util.Objects.requireNonNullElse;

import dev.baton.admin.Admin;
import dev.baton.admin.Cached;
import dev.baton.admin.Commands;
import dev.baton.admin.Explanation;
import dev.baton.admin.Forecast;
import dev.baton.admin.History;
import dev.baton.admin.QueueReport;
import dev.baton.admin.RunCharts;
import dev.baton.admin.Status;
import dev.baton.admin.TaskSummary;
import dev.baton.model.CommandRow.Action;
import dev.baton.model.Event;
import dev.baton.model.Names;
import dev.baton.model.Outcome;
import dev.baton.model.Words;
import dev.baton.store.admin.NameSearch;
import dev.baton.store.admin.Page;
import dev.baton.store.admin.TaskFilter;
import dev.baton.store.admin.TaskRef;
import dev.baton.store.mysql.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns requests into queries and commands, for pages and the API alike. */
final class AdminRequests {

    final Admin admin;
    final Cached<Status> status;
    final Cached<Forecast> forecast;

    private final Cached<QueueReport> queues;
    private final Cached<RunCharts> charts;
    private final int mostAtOnce;
    private final Semaphore turns;

    AdminRequests(Database database, int mostAtOnce) {
        this.mostAtOnce = mostAtOnce;
        this.turns = new Semaphore(mostAtOnce);
        this.admin = new Admin(database);
        this.status = new Cached<>(Duration.ofSeconds(1), 4, () -> admin.status(false));
        this.queues = new Cached<>(Duration.ofSeconds(1), 4, () -> admin.queues(null));
        this.charts = new Cached<>(Duration.ofSeconds(2), 20, () -> RunCharts.read(database, null));
        this.forecast = new Cached<>(Duration.ofSeconds(2), 30, admin::forecast);
    }

    /** Limits how many requests wait for the database at once, so that threads are left for the probes. */
    Consumer<Exchange> limited(Consumer<RequestParams> work) {
        return request -> inTurn(request, () -> {
            work.accept(new RequestParams(request));
            return true;
        });
    }

    <T extends @Nullable Object> T inTurn(Exchange request, Supplier<T> work) {
        if (!turns.tryAcquire()) {
            request.header("Retry-After", "1");
            throw new RequestRefusedException(503, mostAtOnce + " requests are waiting for the database already");
        }
        try {
            return work.get();
        } finally {
            turns.release();
        }
    }

    Page<TaskSummary> tasks(RequestParams params) {
        TaskFilter filter = filter(params);
        return params.searched((after, size) -> admin.catalog().search(filter, params.search(), after, size));
    }

    /** For a page, which must not open empty when the matches are the newest rows. */
    Page<TaskSummary> tasksOrNewest(RequestParams params) {
        return params.text("after") == null
                ? firstTasks(filter(params), params.search(), params.size())
                : tasks(params);
    }

    Page<TaskSummary> firstTasks(TaskFilter filter, NameSearch names, int size) {
        return Page.searched((after, rest) -> admin.catalog().search(filter, names, after, rest), null, size)
                .orIfNoneSoFar(() -> admin.catalog().newest(filter, names, size));
    }

    private static TaskFilter filter(RequestParams params) {
        return new TaskFilter(
                        params.text("prefix"),
                        params.text("handler"),
                        params.word("state", TaskFilter.State.class),
                        params.text("holder"),
                        params.text("queue"),
                        params.exact("key"),
                        params.text("flow"))
                .lacking(params.text("lacks"));
    }

    RunCharts charts(RequestParams params) {
        String only = params.text("queue");
        return only == null ? charts.get() : RunCharts.read(admin.database(), only);
    }

    QueuesView queues(RequestParams params) {
        String only = params.text("queue");
        QueueReport read = only == null ? queues.get() : admin.queues(only);
        return new QueuesView(
                read.page(params.search(), params.text("after"), params.size()),
                read.now(),
                only != null,
                read.partial());
    }

    /** The tasks that the outlook has in one second. */
    Page<TaskSummary> due(RequestParams params) {
        Instant at = params.time("at");
        long after = RequestParams.number("after", requireNonNullElse(params.text("after"), "0"));
        Page<Long> ids = forecast.get().due(at, params.text("node"), after, params.size());
        return new Page<>(admin.catalog().find(ids.items()), ids.next());
    }

    Page<History.RunEntry> runs(RequestParams params, @Nullable TaskRef task) {
        Outcome outcome = params.word("outcome", Outcome.class);
        return params.searched((after, size) -> history(params).runs(task, outcome, params.text("node"), after, size));
    }

    private History history(RequestParams params) {
        return admin.history().ofFlow(params.text("flow")).named(params.search());
    }

    Page<History.EventEntry> events(RequestParams params) {
        Event.Kind kind = params.word("kind", Event.Kind.class);
        Set<Event.Kind> kinds = kind == null ? Set.of() : Set.of(kind);
        return params.searched(
                (after, size) -> history(params).events(params.taskFilter(), kinds, params.text("node"), after, size));
    }

    List<Explanation> why(RequestParams params) {
        String at = params.text("at");
        try {
            return at == null ? admin.why().now(params.task()) : admin.why().at(params.task(), at);
        } catch (IllegalArgumentException e) {
            throw at == null ? e : new IllegalArgumentException("at: " + e.getMessage(), e);
        }
    }

    Commands.Report command(long id) {
        return onRefusal(404, () -> admin.commands().report(id));
    }

    /** Each {@code actOn} method returns the id of the command that it submitted, or null if it needed none. */
    @Nullable
    Long actOnTask(RequestParams params) {
        String action = action(params, "pause", "resume", "run", "cancel", "retry");
        TaskRef task = params.task();
        if (action.equals("pause") || action.equals("resume")) {
            admin.edits().setPaused(task, action.equals("pause"));
            return null;
        }
        String at = params.text("at");
        Instant instant = at == null || !action.equals("run")
                ? null
                : admin.commands().instantMeant(task, at, admin.why().zone(task));
        return admin.commands().submitFor(task, Words.parse("action", action, Action.class), instant);
    }

    Long actOnNode(RequestParams params) {
        Action action = Words.parse("action", action(params, "drain", "shed", "steal", "resume"), Action.class);
        String node = params.required("node");
        return admin.commands().submit(action, node, action == Action.SHED ? params.amount() : null);
    }

    @Nullable
    Long actOnCluster(RequestParams params) {
        String action = action(params, "rebalance", "pause", "resume");
        if (action.equals("rebalance")) {
            return admin.commands().submit(Action.REBALANCE, null, null);
        }
        admin.settings().setPaused(action.equals("pause"));
        return null;
    }

    @Nullable
    Long actOnQueue(RequestParams params) {
        String action = action(params, "pause", "resume");
        String queue = params.required("queue");
        String key = params.exact("key");
        onRefusal(
                409,
                () -> action.equals("pause")
                        ? admin.limits().pause(queue, key)
                        : admin.limits().resume(queue, key));
        queues.forget();
        status.forget();
        return null;
    }

    static String action(RequestParams params, String... known) {
        String action = Names.key(params.request().pathParam("action"));
        if (!List.of(known).contains(action)) {
            throw new RequestRefusedException(404, "the action must be one of " + String.join(", ", known));
        }
        return action;
    }
}
