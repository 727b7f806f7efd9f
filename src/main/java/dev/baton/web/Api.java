package dev.baton.web;

import io.javalin.config.RoutesConfig;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The JSON API. Its records are those that the command line prints with {@code --json}. */
record Api(Desk desk) {
    void route(RoutesConfig routes) {
        get(routes, "/status", asked -> desk.status.get());
        get(routes, "/tasks", desk::tasks);
        get(routes, "/tasks/{id}", asked -> desk.admin.catalog().detail(asked.task()));
        get(routes, "/tasks/{id}/why", desk::why);
        get(routes, "/runs", asked -> desk.runs(asked, asked.taskFilter()));
        get(routes, "/events", desk::events);
        get(routes, "/commands/{id}", asked -> desk.command(asked.id()));
        get(routes, "/cluster/rebalance", asked -> desk.admin.commands().planRebalance());
        post(routes, "/tasks/{id}/{action}", desk::actOnTask);
        post(routes, "/nodes/{action}", desk::actOnNode);
        post(routes, "/cluster/{action}", desk::actOnCluster);
    }

    private void get(RoutesConfig routes, String path, Function<Asked, Object> query) {
        routes.get("/api" + path, desk.serving(asked -> Replies.json(asked.request(), query.apply(asked))));
    }

    private void post(RoutesConfig routes, String path, Function<Asked, @Nullable Long> action) {
        routes.post("/api" + path, desk.serving(asked -> {
            Long command = action.apply(asked);
            if (command == null) {
                Replies.json(asked.request(), Map.of("status", "done"));
            } else {
                asked.request().status(202).header("Location", "/api/commands/" + command);
                Replies.json(asked.request(), desk.command(command));
            }
        }));
    }
}
