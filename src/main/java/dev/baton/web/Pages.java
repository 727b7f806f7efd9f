package dev.baton.web;

import dev.baton.admin.Cached;
import dev.baton.admin.Commands;
import dev.baton.admin.Explanation;
import dev.baton.admin.History;
import dev.baton.admin.NoSuchTaskException;
import dev.baton.admin.Status;
import dev.baton.admin.TaskDetail;
import dev.baton.admin.TaskSummary;
import dev.baton.model.Event;
import dev.baton.model.Outcome;
import dev.baton.model.Words;
import dev.baton.store.Page;
import dev.baton.store.TaskFilter;
import dev.baton.store.TaskRef;
import io.javalin.config.RoutesConfig;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dashboard's pages, and the forms on them. */
final class Pages {
    private static final int HANDOVERS = 10;
    private static final int FAILURES = 50;

    private final Desk desk;
    private final LoadHistory loads;
    private final Cached<List<History.EventEntry>> handovers;
    private final Cached<List<History.RunEntry>> failures;

    Pages(Desk desk, LoadHistory loads) {
        History history = desk.admin.history();
        this.desk = desk;
        this.loads = loads;
        this.handovers = new Cached<>(
                Duration.ofSeconds(1),
                () -> history.events(null, Set.of(Event.Kind.MOVE), null, null, HANDOVERS)
                        .items());
        this.failures = new Cached<>(
                Duration.ofSeconds(5),
                () -> Stream.of(Outcome.FAILED, Outcome.TIMED_OUT)
                        .flatMap(outcome -> history.runs(null, outcome, null, null, FAILURES).items().stream())
                        .sorted(Comparator.comparing(History.RunEntry::id).reversed())
                        .toList());
    }

    void route(RoutesConfig routes) {
        routes.get("/", desk.serving(this::cluster));
        routes.get("/problems", desk.serving(this::problems));
        routes.get("/tasks", desk.serving(asked -> list(asked, "tasks", desk.tasks(asked))));
        routes.get("/tasks/{id}", desk.serving(this::task));
        routes.get("/runs", desk.serving(asked -> list(asked, "runs", desk.runs(asked, asked.taskFilter()))));
        routes.get("/events", desk.serving(asked -> list(asked, "events", desk.events(asked))));
        routes.get(
                "/rebalance",
                desk.serving(asked -> Replies.page(
                        asked.request(),
                        "rebalance",
                        "plan",
                        desk.admin.commands().planRebalance())));
        routes.post(
                "/tasks/{id}/{action}",
                desk.serving(asked -> back(asked, "/tasks/" + asked.id(), desk.actOnTask(asked))));
        routes.post("/nodes/{action}", desk.serving(asked -> back(asked, "/", desk.actOnNode(asked))));
        routes.post("/cluster/{action}", desk.serving(asked -> back(asked, "/", desk.actOnCluster(asked))));
    }

    private static void back(Asked asked, String path, @Nullable Long command) {
        asked.request().redirect(path + (command == null ? "" : "?command=" + command), HttpStatus.SEE_OTHER);
    }

    private static void list(Asked asked, String template, Page<?> page) {
        Replies.page(asked.request(), template, "asked", asked, "page", page);
    }

    private void cluster(Asked asked) {
        Status status = desk.status.get();
        Replies.page(
                asked.request(),
                "cluster",
                "view",
                new Overview(
                        status,
                        Problem.all(status, failures.get()),
                        LoadChart.of(loads.samples()),
                        handovers.get(),
                        command(asked)));
    }

    private void problems(Asked asked) {
        Status status = desk.status.get();
        Map<String, Page<TaskSummary>> lists = new LinkedHashMap<>();
        for (TaskFilter.State state : List.of(TaskFilter.State.FAILED, TaskFilter.State.INVALID)) {
            lists.put(Words.of(state), desk.admin.catalog().search(new TaskFilter(null, null, state, null), null, 20));
        }
        Replies.page(asked.request(), "problems", "problems", Problem.all(status, failures.get()), "lists", lists);
    }

    private void task(Asked asked) {
        TaskRef task = asked.task();
        List<Explanation> now = desk.admin.why().now(task);
        TaskDetail detail;
        try {
            detail = desk.admin.catalog().detail(task);
        } catch (NoSuchTaskException e) {
            // A one-off that has succeeded lives on in its history.
            detail = null;
        }
        Replies.page(
                asked.request(),
                "task",
                "asked",
                asked,
                "view",
                new TaskView(
                        now.get(0),
                        asked.text("at") == null ? null : desk.why(asked).get(0),
                        detail,
                        desk.admin.why().zone(task),
                        desk.runs(asked, task),
                        desk.admin
                                .history()
                                .events(task, Set.of(), null, null, HANDOVERS)
                                .items(),
                        command(asked)));
    }

    /** The command that the visitor has just given, if any. */
    private Commands.@Nullable Report command(Asked asked) {
        String id = asked.text("command");
        return id == null ? null : desk.command(Asked.number("command", id));
    }
}
