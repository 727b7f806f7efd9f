package dev.baton.web;

import static dev.baton.web.RequestRefusedException.onRefusal;

import dev.baton.admin.BackgroundBulk;
import dev.baton.admin.Bulk;
import dev.baton.admin.BulkReport;
import dev.baton.admin.Cached;
import dev.baton.admin.Commands;
import dev.baton.admin.FailureReport;
import dev.baton.admin.History;
import dev.baton.admin.Replays;
import dev.baton.model.BulkAction;
import dev.baton.model.Words;
import dev.baton.store.admin.TaskSelector;
import dev.baton.store.admin.TaskSelector.By;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns requests about failures, bulk actions and replays into queries and changes, for pages and the API alike. */
final class FailureRequests {
    private static final int GROUPS = 50;
    private static final Set<String> SELECTORS =
            Stream.of(By.values()).map(Words::of).collect(Collectors.toSet());

    private final AdminRequests requests;
    private final BackgroundBulk background;
    private final Cached<FailureReport> failures;

    FailureRequests(AdminRequests requests) {
        this.requests = requests;
        this.background = new BackgroundBulk(requests.admin.database());
        this.failures = new Cached<>(
                Duration.ofSeconds(1),
                4,
                Duration.ofSeconds(30),
                () -> requests.admin.failures(TaskSelector.EMPTY, GROUPS));
    }

    FailureReport failures(RequestParams params) {
        TaskSelector among = fromForm(params, By.HANDLER, By.QUEUE, By.KEY, By.ERROR);
        return among.isEmpty() && params.text("size") == null
                ? failures.get()
                : requests.admin.failures(among, params.size());
    }

    /** A search form sends its blank fields too. */
    private static TaskSelector fromForm(RequestParams params, By... parts) {
        TaskSelector selector = TaskSelector.EMPTY;
        for (By part : parts) {
            selector = selector.with(part, params.text(Words.of(part)) == null ? null : params.exact(Words.of(part)));
        }
        return selector;
    }

    /** The action that a path names. A parameter that is blank or misspelt would widen it, and so is refused. */
    private Bulk bulk(RequestParams params) {
        String action = AdminRequests.action(params, "retry", "remove", "cancel", "pause", "resume");
        Exchange.Visitor visitor = params.request().visitor();
        List<String> besides =
                List.of("dry_run", Forms.PAGE_KEY, Forms.PAGE, visitor == null ? "" : visitor.proofField());
        params.request().paramNames().stream()
                .filter(name -> !SELECTORS.contains(name) && !besides.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new IllegalArgumentException("'" + Words.cut(name, 40)
                            + "' selects no tasks; use state, handler, queue, key, flow, error or cause");
                });
        TaskSelector selector = TaskSelector.EMPTY;
        for (By part : By.values()) {
            selector = selector.with(part, params.exact(Words.of(part)));
        }
        BulkAction parsed = Words.parse("action", action, BulkAction.class);
        if (!Role.isReading(params.request().method())) {
            params.request().role().require(roleFor(parsed, selector));
        }
        return requests.admin.bulk(parsed, selector);
    }

    /** Clearing away what has failed is part of being on call. Removing any other task is an edit. */
    static Role roleFor(BulkAction action, TaskSelector selector) {
        boolean failed = "failed".equalsIgnoreCase(selector.parts().get(By.STATE));
        return action == BulkAction.REMOVE && !failed ? Role.EDITOR : Role.OPERATOR;
    }

    BulkReport plan(RequestParams params) {
        return bulk(params).plan();
    }

    static boolean isDryRun(RequestParams params) {
        String flag = params.exact("dry_run");
        return flag != null && (flag.isBlank() || Words.flag("dry_run", flag));
    }

    /** Returns the id of the command that shows its progress. */
    long start(RequestParams params) {
        Long command = background.start(bulk(params), failures::forget);
        if (command == null) {
            throw new RequestRefusedException(
                    429, BackgroundBulk.MOST_AT_ONCE + " bulk actions are under way already; wait for one to end");
        }
        return command;
    }

    /**
     * What the page of bulk actions shows.
     *
     * @param plan null until tasks are selected
     */
    record Preview(
            BulkAction action,
            TaskSelector selector,
            @Nullable BulkReport plan,
            @Nullable String complaint) {}

    Preview preview(RequestParams params) {
        BulkAction asked = params.word("action", BulkAction.class);
        BulkAction action = asked == null ? BulkAction.RETRY : asked;
        try {
            TaskSelector selector = fromForm(params, By.values());
            return new Preview(
                    action,
                    selector,
                    selector.isEmpty()
                            ? null
                            : requests.admin.bulk(action, selector).plan(),
                    null);
        } catch (IllegalArgumentException e) {
            return new Preview(action, TaskSelector.EMPTY, null, e.getMessage());
        }
    }

    Commands.Report progress(RequestParams params) {
        return requests.command(RequestParams.number("command", params.required("command")));
    }

    /** The selector as a query, for a link or a button. */
    static String query(TaskSelector selector) {
        return selector.parts().entrySet().stream()
                .map(part -> Words.of(part.getKey()) + "=" + Formats.encoded(part.getValue()))
                .collect(Collectors.joining("&"));
    }

    History.RunEntry run(RequestParams params) {
        return onRefusal(409, () -> requests.admin.replays().run(params.id()));
    }

    Replays.Replayed replay(RequestParams params) {
        return onRefusal(409, () -> requests.admin.replays().replay(params.id()));
    }
}
